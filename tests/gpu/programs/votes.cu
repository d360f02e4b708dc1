// A kernel with a plain C interface, which ignores CUDA's error codes.
__global__ void vote(int *to) { *to = __ballot(threadIdx.x < 3); }

extern "C" int run() {
  int *on_the_gpu = nullptr, result = 0;
  cudaMalloc(&on_the_gpu, sizeof(int));
  vote<<<1, 32>>>(on_the_gpu);
  cudaMemcpy(&result, on_the_gpu, sizeof(int), cudaMemcpyDeviceToHost);
  return result;
}
