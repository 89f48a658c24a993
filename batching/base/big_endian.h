// Big-endian words at any address.
#pragma once

#include <cstdint>

#include "batching/base/vector.h"

namespace pqbatch {

PQBATCH_INLINE std::uint32_t swap_bytes(std::uint32_t word) { return __builtin_bswap32(word); }
PQBATCH_INLINE std::uint64_t swap_bytes(std::uint64_t word) { return __builtin_bswap64(word); }

template <class T>
PQBATCH_INLINE T load_big_endian(const std::uint8_t* from) {
  return swap_bytes(load<T>(from));
}

template <class T>
PQBATCH_INLINE void store_big_endian(std::uint8_t* to, T word) {
  store(to, swap_bytes(word));
}

}  // namespace pqbatch
