// Barriers and shuffles. PQBATCH_SHIM_SKIP_BARRIER=FILE:LINE takes the barrier on that line out.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "tests/cuda/grid.h"

void shim::fail(const char* what) {
  std::fprintf(stderr, "CUDA shim: %s\n", what);
  std::abort();
}

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's

void __syncthreads(const char* file, int line) {
  const char* const skipped = std::getenv("PQBATCH_SHIM_SKIP_BARRIER");
  if (skipped == nullptr || skipped != std::strrchr(file, '/') + 1 + (":" + std::to_string(line))) {
    shim::wait_for_block();
  }
}

std::uint64_t __shfl_sync(unsigned mask, std::uint64_t value, int lane) {
  // Two rows, used in turn: no thread can write a row again until all have read it.
  static std::uint64_t rows[2][shim::kMostThreads];
  static unsigned shuffles[shim::kMostThreads];
  const unsigned self = threadIdx.x;
  const unsigned first = self - self % shim::kWarp;
  if (mask != 0xFFFFFFFF || first + shim::kWarp > blockDim.x) {
    shim::fail("a shuffle needs a whole warp");
  }
  std::uint64_t* const row = rows[shuffles[self]++ % 2];
  row[self] = value;
  shim::wait_for_warp();
  return row[first + static_cast<unsigned>(lane) % shim::kWarp];
}

// NOLINTEND(bugprone-reserved-identifier)
