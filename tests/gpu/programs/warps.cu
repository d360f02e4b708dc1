// Kernels as they were written while a warp ran in lockstep. They take addresses, so that no header of torch is needed.
#include <pybind11/pybind11.h>

__global__ void warp_kernel(const int *from, int count, int *to) {
  int lane = threadIdx.x, own = 0;
  for (int i = lane; i < count; i += 32) own += from[i];  // Some threads leave this loop before others.
  int down = own, across = own, up = own;
  for (int step = 16; step > 0; step /= 2) down += __shfl_down(down, step), across += __shfl_xor(across, step);
  up = __shfl(__shfl_up(up, 1), 5);
  int votes[] = {int(__ballot(lane < 3)), __any(lane == 31) != 0, __all(lane > 0) != 0};
  if (lane == 0) to[0] = down, to[1] = across, to[2] = up, to[3] = votes[0], to[4] = votes[1], to[5] = votes[2];
}

void run(size_t from, int count, size_t to) {
  warp_kernel<<<1, 32>>>((const int *)from, count, (int *)to);
  cudaThreadSynchronize();
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("run", &run); }
