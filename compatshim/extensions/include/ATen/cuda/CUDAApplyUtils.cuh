// Kernels included this for its rounding division and its atomic additions.
#pragma once
#include_next <ATen/cuda/CUDAApplyUtils.cuh>

#include <ATen/ceil_div.h>

#include <ATen/cuda/Atomic.cuh>

#define ATenCeilDiv compatshim_ceil_div

namespace at {
namespace cuda {
template <class Integer>
__host__ __device__ inline Integer compatshim_ceil_div(Integer dividend, Integer divisor) {
  return at::ceil_div(dividend, divisor);
}
}  // namespace cuda
}  // namespace at
