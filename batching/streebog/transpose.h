// Streebog's P, on registers in which each 16 bytes hold one word of two states, whose bytes
// alternate. With eight registers, register j holds word j of all states. With four, 32 bytes hold
// two words of the same two states.
#pragma once

#include "batching/base/vector.h"

namespace pqbatch::streebog {

// Of 32-bit lanes: the lower halves of both parts make the first part, and the upper the second.
struct MergedParts {
  static constexpr std::size_t source(std::size_t i, std::size_t /*lanes*/) {
    return i / 8 * 8 + i % 8 / 2 + i % 2 * 4;
  }
};

template <class T, class V>
PQBATCH_INLINE void interleave(V& a, V& b) {
  const V lower = shuffle<T, Interleaved<T, false>>(a, b);
  b = shuffle<T, Interleaved<T, true>>(a, b);
  a = lower;
}

// Transposes each state's 8 by 8 bytes.
template <class V>
PQBATCH_INLINE void transpose_bytes(V (&x)[8]) {
  PQBATCH_UNROLL
  for (std::size_t stage = 0; stage < 3; ++stage) {
    const std::size_t distance = 4 >> stage;
    PQBATCH_UNROLL
    for (std::size_t r = 0; r < 8; ++r) {
      if ((r & distance) == 0) {
        interleave<std::uint16_t>(x[r], x[r + distance]);
      }
    }
  }
}

template <class V>
PQBATCH_INLINE void transpose_bytes(V (&x)[4]) {
  interleave<std::uint16_t>(x[0], x[1]);
  interleave<std::uint16_t>(x[2], x[3]);
  V merged[4];
  PQBATCH_UNROLL
  for (std::size_t r = 0; r < 4; ++r) {
    const V both = x[r % 2 * 2 + r / 2];
    merged[r] = shuffle<std::uint32_t, MergedParts>(both, both);
  }
  interleave<std::uint64_t>(merged[0], merged[1]);
  interleave<std::uint64_t>(merged[2], merged[3]);
  PQBATCH_UNROLL
  for (std::size_t r = 0; r < 4; ++r) {
    x[r] = merged[r];
  }
}

}  // namespace pqbatch::streebog
