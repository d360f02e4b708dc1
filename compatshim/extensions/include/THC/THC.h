// What research code used of THC, the CUDA library below torch 1.
//
// The functions are macros that drop their first argument. Programs declare `extern THCState *state`, which nothing
// defines any more, so it must not be used.
#pragma once
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/Exceptions.h>
#include <TH/TH.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAException.h>

#include "rounding.h"

struct THCState;

// These were methods of `at::globalContext()` that returned the state. Any method serves to make an expression.
#define lazyInitCUDA() hasCUDA() ? static_cast<THCState *>(nullptr) : nullptr
#define getTHCState() lazyInitCUDA()

#define THCudaCheck(result) C10_CUDA_CHECK(result)
#define THCudaCheckWarn(result) C10_CUDA_CHECK_WARN(result)
#define THCublasCheck(result) TORCH_CUDABLAS_CHECK(result)
#define THCAssertSameGPU(condition) TORCH_CHECK(condition, "the arguments are on different GPUs")

#define THCState_getCurrentStream(state) static_cast<cudaStream_t>(at::cuda::getCurrentCUDAStream())
#define THCState_getCurrentStreamOnDevice(state, gpu) static_cast<cudaStream_t>(at::cuda::getCurrentCUDAStream(gpu))
#define THCState_getCurrentBlasHandle(state) at::cuda::getCurrentCUDABlasHandle()
#define THCState_getCurrentDeviceProperties(state) at::cuda::getCurrentDeviceProperties()

#define THCudaMalloc(state, size) c10::cuda::CUDACachingAllocator::raw_alloc(size)
#define THCudaFree(state, pointer) c10::cuda::CUDACachingAllocator::raw_delete(pointer)

#define THCudaBlas_Sgemm(state, ...) ::compatshim::gemm<float>(::compatshim::current_gpu(), __VA_ARGS__)
#define THCudaBlas_Dgemm(state, ...) ::compatshim::gemm<double>(::compatshim::current_gpu(), __VA_ARGS__)
#define THCudaBlas_Sgemv(state, ...) ::compatshim::gemv<float>(::compatshim::current_gpu(), __VA_ARGS__)
#define THCudaBlas_Dgemv(state, ...) ::compatshim::gemv<double>(::compatshim::current_gpu(), __VA_ARGS__)
#define THCudaBlas_SgemmBatched(state, ...) ::compatshim::gemm_batched(__VA_ARGS__)

namespace compatshim {

inline at::Device current_gpu() { return {at::kCUDA, c10::cuda::current_device()}; }

// `a`, `b` and `c` are lists of matrices, and are on the GPU themselves.
inline void gemm_batched(char form_a, char form_b, int64_t m, int64_t n, int64_t k, float alpha, const float *const *a,
                         int64_t step_a, const float *const *b, int64_t step_b, float beta, float *const *c,
                         int64_t step_c, int64_t count) {
  auto on_the_host = [count](const float *const *list) {
    auto options = at::device(current_gpu()).dtype(at::kLong);
    return at::from_blob(const_cast<float **>(list), {count}, options).cpu();
  };
  at::Tensor lists[] = {on_the_host(a), on_the_host(b), on_the_host(c)};
  for (int64_t i = 0; i < count; i++) {
    auto entry = [&](int list) { return static_cast<float **>(lists[list].data_ptr())[i]; };
    gemm<float>(current_gpu(), form_a, form_b, m, n, k, alpha, entry(0), step_a, entry(1), step_b, beta, entry(2), step_c);
  }
}

}  // namespace compatshim
