// find_nvcc.py compiles and links this to see whether an nvcc gets on with the host's compiler and
// C library. It has every standard header that a kernel's file includes.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "batching/gpu/hashes.h"
#include "batching/gpu/pipeline.h"

__global__ void probe(const __grid_constant__ std::uint32_t word, std::uint32_t* out) {
  *out = __shfl_sync(~0U, word, 0);
}

cudaError_t launch_probe(std::uint32_t* out) {
  const cudaLaunchConfig_t config{};
  return cudaLaunchKernelEx(&config, probe, std::uint32_t{1}, out);
}
