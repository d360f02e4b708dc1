// The Python module, on the stable ABI. _native.pyi describes its functions.
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <cstring>
#include <stdexcept>

#include "batch_norm.h"
#include "threads.h"

namespace compatshim {
namespace {

// CPUID is slow in a virtual machine, so it is asked once.
const std::vector<const InstructionSet*>& usable() {
  static const auto sets = usable_instruction_sets();
  return sets;
}

int refuse(const char* message) {
  PyErr_SetString(PyExc_ValueError, message);
  return 0;
}

int parse_tensor(PyObject* object, void* to) {
  if (object == Py_None) return 1;
  if (!PyTuple_Check(object)) return refuse("a tensor is described by a tuple");
  Tensor& tensor = *static_cast<Tensor*>(to);
  unsigned long long address;
  long long offset, storage_bytes;
  int dtype;
  PyObject *sizes, *strides;
  if (!PyArg_ParseTuple(object, "KiO!O!LL", &address, &dtype, &PyTuple_Type, &sizes, &PyTuple_Type, &strides, &offset,
                        &storage_bytes))
    return 0;
  const Py_ssize_t rank = PyTuple_Size(sizes);
  if (rank < 1 || rank > kMaxRank || PyTuple_Size(strides) != rank)
    return refuse("a tensor has 1 to 5 sizes, and a stride for each");
  if (dtype < 0 || dtype > int(DType::float64)) return refuse("unknown dtype");
  if (offset < 0 || storage_bytes < 0) return refuse("a storage has no negative offset or size");
  tensor.data = reinterpret_cast<char*>(address);
  tensor.dtype = DType(dtype);
  tensor.rank = rank;
  tensor.capacity = storage_bytes / size_of(tensor.dtype) - offset;
  for (Py_ssize_t axis = 0; axis < rank; ++axis) {
    tensor.sizes[axis] = PyLong_AsLongLong(PyTuple_GetItem(sizes, axis));
    tensor.strides[axis] = PyLong_AsLongLong(PyTuple_GetItem(strides, axis));
    if (PyErr_Occurred()) return 0;
  }
  return 1;
}

template <class Call>
PyObject* run_without_gil(void (*function)(const Machine&, const Call&), const Call& call, const char* name,
                          int threads) {
  Machine machine{nullptr, threads};
  for (const InstructionSet* candidate : usable())
    if (std::strcmp(candidate->name, name) == 0) machine.instruction_set = candidate;
  if (!machine.instruction_set) return PyErr_Format(PyExc_ValueError, "this CPU cannot run instruction set %s", name);
  if (threads < 1) return PyErr_Format(PyExc_ValueError, "cannot run on %d threads", threads);

  PyThreadState* state = PyEval_SaveThread();
  try {
    function(machine, call);
  } catch (const std::invalid_argument& error) {
    PyEval_RestoreThread(state);
    return PyErr_Format(PyExc_RuntimeError, "batch_norm: %s", error.what());
  } catch (const std::exception&) {  // bad_alloc, or a vector's length_error
    PyEval_RestoreThread(state);
    return PyErr_NoMemory();
  }
  PyEval_RestoreThread(state);
  return Py_BuildValue("");  // Py_RETURN_NONE from 3.12's headers takes no reference, which older Pythons need.
}

PyObject* py_forward(PyObject*, PyObject* arguments) {
  Forward call{};
  const char* instruction_set;
  int threads, training;
  if (!PyArg_ParseTuple(arguments, "siO&O&O&O&O&O&O&pdd", &instruction_set, &threads, parse_tensor, &call.input,
                        parse_tensor, &call.weight, parse_tensor, &call.bias, parse_tensor, &call.running_mean,
                        parse_tensor, &call.running_var, parse_tensor, &call.output, parse_tensor, &call.saved,
                        &training, &call.momentum, &call.eps))
    return nullptr;
  call.training = training;
  return run_without_gil(forward, call, instruction_set, threads);
}

PyObject* py_backward(PyObject*, PyObject* arguments) {
  Backward call{};
  const char* instruction_set;
  int threads, training;
  if (!PyArg_ParseTuple(arguments, "siO&O&O&O&O&O&O&p", &instruction_set, &threads, parse_tensor, &call.grad_output,
                        parse_tensor, &call.input, parse_tensor, &call.weight, parse_tensor, &call.saved, parse_tensor,
                        &call.grad_input, parse_tensor, &call.grad_weight, parse_tensor, &call.grad_bias, &training))
    return nullptr;
  call.training = training;
  return run_without_gil(backward, call, instruction_set, threads);
}

PyObject* py_instruction_sets(PyObject*, PyObject*) {
  PyObject* names = PyList_New(usable().size());
  for (size_t index = 0; names && index < usable().size(); ++index) {
    PyObject* name = PyUnicode_FromString(usable()[index]->name);
    if (!name || PyList_SetItem(names, index, name) < 0) Py_CLEAR(names);
  }
  return names;
}

PyObject* py_borrow_openmp(PyObject*, PyObject* library) {
  const char* path = PyBytes_AsString(library);
  return path ? PyBool_FromLong(borrow_openmp(path)) : nullptr;
}

PyMethodDef methods[] = {{"forward", py_forward, METH_VARARGS, nullptr},
                         {"backward", py_backward, METH_VARARGS, nullptr},
                         {"instruction_sets", py_instruction_sets, METH_NOARGS, nullptr},
                         {"borrow_openmp", py_borrow_openmp, METH_O, nullptr},
                         {}};

PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_native", nullptr, 0, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace
}  // namespace compatshim

// Python 3.8's PyMODINIT_FUNC does not export the symbol under -fvisibility=hidden.
extern "C" __attribute__((visibility("default"))) PyObject* PyInit__native() {
  return PyModuleDef_Init(&compatshim::definition);
}
