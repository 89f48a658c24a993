// How many blocks and threads a kernel is launched with.
#pragma once

#include <algorithm>
#include <string>

#include "batching/gpu/limits.h"
#include "batching/gpu/runtime.h"

namespace pqbatch::gpu {

// As a request, 0 in either member leaves it to `fit`.
struct Shape {
  unsigned blocks;
  unsigned threads;

  // The shape for `tasks` of `width` threads each. By default a block has one warp for each of a
  // multiprocessor's four schedulers, and no thread has a second task.
  Shape fit(std::size_t tasks, unsigned width = 1) const {
    const unsigned per_block = ((threads != 0 ? threads : 4 * kWarp) + width - 1) / width;
    const auto needed = static_cast<unsigned>((tasks + per_block - 1) / per_block);
    return {blocks != 0 ? std::min(blocks, needed) : needed, per_block * width};
  }

  std::string description() const {
    return std::to_string(blocks) + " blocks x " + std::to_string(threads) + " threads";
  }
};

}  // namespace pqbatch::gpu
