// Comparison and selection of secret bytes without a branch.
#pragma once

#include "batching/base/vector.h"

namespace pqbatch {

// All ones if the strings differ, else zero. Their length is a multiple of 8.
PQBATCH_INLINE std::uint64_t mask_if_different(const std::uint8_t* a, const std::uint8_t* b,
                                               std::size_t length) {
  std::uint64_t difference = 0;
  for (std::size_t i = 0; i < length; i += 8) {
    difference |= load<std::uint64_t>(a + i) ^ load<std::uint64_t>(b + i);
  }
  // The barriers keep the compiler from seeing a condition, which it might turn into a branch.
  __asm__("" : "+r"(difference));
  std::uint64_t mask = 0 - ((difference | (0 - difference)) >> 63U);
  __asm__("" : "+r"(mask));
  return mask;
}

template <std::size_t Bytes>
PQBATCH_INLINE std::uint64_t mask_if_different(const std::uint8_t* a, const std::uint8_t* b) {
  static_assert(Bytes % 8 == 0);
  return mask_if_different(a, b, Bytes);
}

// Reads both strings, and writes the one that `mask`, all ones or zero, picks.
template <std::size_t Bytes>
PQBATCH_INLINE void select(std::uint64_t mask, const std::uint8_t* if_set,
                           const std::uint8_t* if_clear, std::uint8_t* out) {
  static_assert(Bytes % 8 == 0);
  for (std::size_t i = 0; i < Bytes; i += 8) {
    store(out + i,
          (load<std::uint64_t>(if_set + i) & mask) | (load<std::uint64_t>(if_clear + i) & ~mask));
  }
}

}  // namespace pqbatch
