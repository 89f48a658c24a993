// Starts kernels. For .cu files only.
#pragma once

#include "batching/base/inline.h"
#include "batching/gpu/shape.h"

#define PQBATCH_DEVICE __device__ __forceinline__
// One copy for all of a kernel's callers: an unrolled hash is 20 to 60 kB of instructions.
#define PQBATCH_DEVICE_CALL __device__ PQBATCH_NOINLINE

namespace pqbatch::gpu {

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), Shape shape, cudaStream_t stream,
            const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(shape.blocks);
  config.blockDim = dim3(shape.threads);
  config.stream = stream;
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "cudaLaunchKernelEx");
}

// __grid_constant__ lets called functions take the task by reference with no copy for each thread.
// Asking for only one resident block keeps the compiler from spilling to make room for more.
template <unsigned Width, class Task>
__global__ void __launch_bounds__(kMostThreads, 1)
    run_tasks(const __grid_constant__ Task task, unsigned count) {
  const unsigned per_block = blockDim.x / Width;
  for (unsigned index = blockIdx.x * per_block + threadIdx.x / Width; index < count;
       index += gridDim.x * per_block) {
    task(index);
  }
}

// Calls task(0) to task(count - 1) on the card, in any order, each by Width neighbouring threads.
// Tasks are numbered across the whole chunk, so only the last warp of a launch can be partial.
template <unsigned Width = 1, class Task>
void for_each(Shape request, cudaStream_t stream, std::size_t count, const Task& task) {
  if (count > kMostTasks) {
    throw std::runtime_error("too many tasks for one launch: " + std::to_string(count));
  }
  launch(run_tasks<Width, Task>, request.fit(count, Width), stream, task,
         static_cast<unsigned>(count));
}

}  // namespace pqbatch::gpu
