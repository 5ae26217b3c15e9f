#include "fold_case.h"

__global__ void FoldCaseKernel(char *text, size_t size) {
  size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < size && text[i] >= 'A' && text[i] <= 'Z') text[i] += 'a' - 'A';
}

bool FoldCaseOnGpu(char *text, size_t size) {
  constexpr size_t kThreads = 256;
  char *copy = nullptr;
  if (size == 0 || cudaMalloc(&copy, size) != cudaSuccess) return false;
  cudaMemcpy(copy, text, size, cudaMemcpyHostToDevice);
  FoldCaseKernel<<<(size + kThreads - 1) / kThreads, kThreads>>>(copy, size);
  bool done = cudaGetLastError() == cudaSuccess && cudaMemcpy(text, copy, size, cudaMemcpyDeviceToHost) == cudaSuccess;
  cudaFree(copy);
  return done;
}
