// The bounds of a launch. They are apart from shape.h so that descriptors need no CUDA header.
#pragma once

#include <cstddef>

namespace pqbatch::gpu {

// A block of this many threads leaves each all the registers that a thread can have.
constexpr unsigned kMostThreads = 256;
constexpr unsigned kMostBlocks = 1U << 20U;
// In one launch. With the bounds above, a 32-bit index cannot wrap as it steps past the end.
constexpr std::size_t kMostTasks = std::size_t{1} << 30U;

}  // namespace pqbatch::gpu
