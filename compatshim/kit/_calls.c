// The path that a healthy call of a wrapped operator takes. operators.py has the same in Python, and every other path.
//
// In C it leaves no frame, so a warning or a trace that torch makes lands on the caller's line, and it takes half the time.

#include <Python.h>

enum { LAYER, OTHERWISE, HAS_OVERRIDE, AFTER_FAILURE };
static PyObject *name_when, *name_inner;

static PyObject* call_attribute(PyObject* owner, PyObject* name, PyObject* args, PyObject* kwargs) {
  PyObject* function = PyObject_GetAttr(owner, name);
  if (!function) return NULL;
  PyObject* result = PyObject_Call(function, args, kwargs);
  Py_DECREF(function);
  return result;
}

// Takes over the reference. An ordinary error counts as `if_failed`.
static int truth_of(PyObject* answer, int if_failed) {
  int truth = answer ? PyObject_IsTrue(answer) : -1;
  Py_XDECREF(answer);
  if (truth >= 0 || !PyErr_ExceptionMatches(PyExc_Exception)) return truth;
  PyErr_Clear();
  return if_failed;
}

// An error sends the call down the Python path, which knows what to do with it.
static int is_true(PyObject* answer) { return truth_of(answer, 1); }

static int is_overridden(PyObject* has_override, PyObject* args, PyObject* kwargs) {
  if (has_override == Py_None) return 0;
  int truth = is_true(PyObject_CallFunctionObjArgs(has_override, args, NULL));
  if (truth || !kwargs) return truth;
  PyObject* values = PyDict_Values(kwargs);
  if (!values) return -1;
  truth = is_true(PyObject_CallFunctionObjArgs(has_override, values, NULL));
  Py_DECREF(values);
  return truth;
}

static PyObject* call(PyObject* parts, PyObject* args, PyObject* kwargs) {
  PyObject* layer = PyTuple_GetItem(parts, LAYER);
  PyObject* otherwise = PyTuple_GetItem(parts, OTHERWISE);
  const int after_failure = PyTuple_GetItem(parts, AFTER_FAILURE) == Py_True;

  int is_special = is_overridden(PyTuple_GetItem(parts, HAS_OVERRIDE), args, kwargs);
  if (!is_special && !after_failure) is_special = is_true(call_attribute(layer, name_when, args, kwargs));
  if (is_special) return is_special < 0 ? NULL : PyObject_Call(otherwise, args, kwargs);

  PyObject* result = call_attribute(layer, name_inner, args, kwargs);
  if (result || !after_failure || !PyErr_ExceptionMatches(PyExc_Exception)) return result;

  PyObject *type, *error, *traceback;
  PyErr_Fetch(&type, &error, &traceback);
  // A call that `when` trips over keeps the library's own error.
  is_special = truth_of(call_attribute(layer, name_when, args, kwargs), 0);
  if (!is_special) {
    PyErr_Restore(type, error, traceback);
    return NULL;
  }
  if (is_special > 0) result = PyObject_CallMethod(layer, "rescue", "OOO", type, args, kwargs ? kwargs : Py_None);
  Py_XDECREF(type);
  Py_XDECREF(error);
  Py_XDECREF(traceback);
  return result;
}

static PyMethodDef call_definition = {"call", (PyCFunction)(void (*)(void))call, METH_VARARGS | METH_KEYWORDS, NULL};

static PyObject* healthy_path(PyObject* module, PyObject* parts) {
  if (PyTuple_Size(parts) == AFTER_FAILURE + 1) return PyCFunction_NewEx(&call_definition, parts, NULL);
  return PyErr_Format(PyExc_TypeError, "healthy_path takes a layer, a function, has_override and after_failure");
}

static PyMethodDef functions[] = {{"healthy_path", healthy_path, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_calls", NULL, -1, functions};

PyMODINIT_FUNC PyInit__calls(void) {
  name_when = PyUnicode_InternFromString("when");
  name_inner = PyUnicode_InternFromString("inner");
  return name_when && name_inner ? PyModule_Create(&definition) : NULL;
}
