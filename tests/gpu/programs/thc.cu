// An operator of 2018, with THC's state, memory, streams and matrix products.
#include <ATen/ATen.h>
#include <THC/THC.h>
#include <torch/csrc/utils/pybind.h>

#include <ATen/cuda/CUDAApplyUtils.cuh>
#include <THC/THCAtomics.cuh>
#include <THC/THCDeviceUtils.cuh>

THCState *state = at::globalContext().lazyInitCUDA();

template <class Real>
__global__ void sum_kernel(const Real *from, int count, Real *to) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(to, from[i]);
}

at::Tensor sum(at::Tensor x) {
  AT_CHECK(THCCeilDiv(5, 2) == at::cuda::ATenCeilDiv(5, 2), "the two round alike");
  auto out = at::zeros({1}, x.type());
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.type(), "sum", [&] {
    int count = x.numel();
    sum_kernel<<<THCCeilDiv(count, 32), 32>>>(x.data<scalar_t>(), count, out.data<scalar_t>());
  });
  THCudaCheck(cudaGetLastError());
  return out;
}

// Gives x @ x twice: by one product, and by a batch of one.
at::Tensor squares(at::Tensor x) {
  long n = x.size(0);
  auto out = at::zeros({2, n, n}, x.options());
  float *host[] = {x.data<float>(), out[1].data<float>()};
  auto lists = (float **)THCudaMalloc(state, sizeof host);
  THCudaCheck(cudaMemcpyAsync(lists, host, sizeof host, cudaMemcpyHostToDevice, THCState_getCurrentStream(state)));
  THCudaBlas_Sgemm(state, 'n', 'n', n, n, n, 1.0f, host[0], n, host[0], n, 0.0f, out.data<float>(), n);
  THCudaBlas_SgemmBatched(state, 'n', 'n', n, n, n, 1.0f, (const float **)lists, n, (const float **)lists, n, 0.0f,
                          lists + 1, n, 1);
  THCudaFree(state, lists);
  return out;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("sum", &sum).def("squares", &squares); }
