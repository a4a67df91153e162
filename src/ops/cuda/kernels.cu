#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>

#include <cfloat>

#include "ops/elements.hpp"

namespace polymath::ops::cuda {
namespace {

constexpr int kThreads = 256;

__device__ int64_t thread_number() { return blockIdx.x * int64_t{kThreads} + threadIdx.x; }

template <class Kernel>
__global__ void each_element(Kernel kernel, int64_t elements) {
  const int64_t i = thread_number();
  if (i < elements) kernel(i / kernel.width, i % kernel.width);
}

__global__ void each_weight(AdamUpdate kernel, int64_t weights) {
  const int64_t i = thread_number();
  if (i >= weights) return;
  kernel.update(i);
  if (kernel.average != nullptr) kernel.update_average(i);
}

/// Combines one value from each thread of the block, and gives all of them the result.
template <class Combine>
__device__ float reduce(float value, Combine combine) {
  __shared__ float partial[kThreads];
  partial[threadIdx.x] = value;
  __syncthreads();
  for (unsigned half = kThreads / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) partial[threadIdx.x] = combine(partial[threadIdx.x], partial[threadIdx.x + half]);
    __syncthreads();
  }
  const float result = partial[0];
  __syncthreads();
  return result;
}

/// A block for each row.
__global__ void each_softmax(LogitsToGradients kernel) {
  const int64_t row = blockIdx.x;
  float* logits = kernel.logits + row * kernel.width;
  const float target_logit = logits[kernel.targets[row]];
  float peak = -FLT_MAX;
  for (int64_t i = threadIdx.x; i < kernel.width; i += kThreads) peak = fmaxf(peak, logits[i]);
  peak = reduce(peak, [](float a, float b) { return fmaxf(a, b); });
  float sum = 0;
  for (int64_t i = threadIdx.x; i < kernel.width; i += kThreads) {
    logits[i] = exponential(logits[i] - peak);
    sum += logits[i];
  }
  sum = reduce(sum, [](float a, float b) { return a + b; });
  if (threadIdx.x == 0) kernel.finish(row, target_logit, peak, sum);
}

unsigned blocks_for(int64_t threads) { return static_cast<unsigned>((threads + kThreads - 1) / kThreads); }

}  // namespace

template <class Kernel>
void run(const Kernel& kernel, int64_t count) {
  const cudaStream_t stream = c10::cuda::getCurrentCUDAStream();
  if constexpr (std::is_same_v<Kernel, AdamUpdate>) {
    each_weight<<<blocks_for(count), kThreads, 0, stream>>>(kernel, count);
  } else if constexpr (std::is_same_v<Kernel, LogitsToGradients>) {
    each_softmax<<<static_cast<unsigned>(count), kThreads, 0, stream>>>(kernel);
  } else {
    each_element<<<blocks_for(count * kernel.width), kThreads, 0, stream>>>(kernel, count * kernel.width);
  }
  C10_CUDA_KERNEL_LAUNCH_CHECK();
}

template void run(const GruForward&, int64_t);
template void run(const GruBackward&, int64_t);
template void run(const Drop&, int64_t);
template void run(const LogitsToGradients&, int64_t);
template void run(const AdamUpdate&, int64_t);

}  // namespace polymath::ops::cuda
