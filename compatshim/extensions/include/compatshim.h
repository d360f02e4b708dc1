// Comes before every file of a build under an era. It includes nothing of torch's, so that a plain kernel stays quick.
#pragma once
#ifdef __cplusplus

// Old headers of torch, and of the standard library, brought these along.
#include <cfloat>
#include <climits>
#include <cstdint>
#include <stdexcept>

#define AT_CHECK TORCH_CHECK
#define CHECK_EQ TORCH_CHECK_EQ
#define CHECK_NE TORCH_CHECK_NE
#define CHECK_LT TORCH_CHECK_LT
#define CHECK_LE TORCH_CHECK_LE
#define CHECK_GT TORCH_CHECK_GT
#define CHECK_GE TORCH_CHECK_GE
#define CHECK_NOTNULL TORCH_CHECK_NOTNULL

// AT_DISPATCH took `tensor.type()`. It passes its first argument to this function.
namespace detail {
template <class TensorType>
auto scalar_type(const TensorType &type) -> decltype(type.scalarType()) {
  return type.scalarType();
}
}  // namespace detail

#ifdef __CUDACC__

// Without a GPU a launch only sets an error code, which much research code prints or ignores: it would go on with
// results that nothing has computed. The linker sends each launch through here.
extern "C" unsigned __real___cudaPushCallConfiguration(dim3, dim3, size_t, cudaStream_t);
extern "C" __attribute__((weak, visibility("hidden"))) unsigned __wrap___cudaPushCallConfiguration(
    dim3 grid, dim3 block, size_t shared_memory, cudaStream_t stream) {
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0)
    throw std::runtime_error("this extension has called a CUDA kernel, and there is no GPU to run it on");
  return __real___cudaPushCallConfiguration(grid, block, shared_memory, stream);
}

// Votes and shuffles took no mask while a warp ran in lockstep. Naming the whole warp makes its threads meet again,
// where __activemask() would leave out those that are late, and give another sum in silence.
#define COMPATSHIM_ON_THE_WHOLE_WARP(name)                       \
  template <class... Arguments>                                  \
  __device__ inline auto compatshim##name(Arguments... values) { \
    return name##_sync(0xffffffffu, values...);                  \
  }
COMPATSHIM_ON_THE_WHOLE_WARP(__shfl)
COMPATSHIM_ON_THE_WHOLE_WARP(__shfl_up)
COMPATSHIM_ON_THE_WHOLE_WARP(__shfl_down)
COMPATSHIM_ON_THE_WHOLE_WARP(__shfl_xor)
COMPATSHIM_ON_THE_WHOLE_WARP(__ballot)
COMPATSHIM_ON_THE_WHOLE_WARP(__any)
COMPATSHIM_ON_THE_WHOLE_WARP(__all)
// These take no arguments, so that a class or an overload of such a name is renamed as a whole.
#define __shfl compatshim__shfl
#define __shfl_up compatshim__shfl_up
#define __shfl_down compatshim__shfl_down
#define __shfl_xor compatshim__shfl_xor
#define __ballot compatshim__ballot
#define __any compatshim__any
#define __all compatshim__all

#if CUDART_VERSION >= 13000
#define cudaThreadSynchronize cudaDeviceSynchronize
#endif

#endif  // __CUDACC__
#endif  // __cplusplus
