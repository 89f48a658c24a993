// Four Keccak states on NEON, as two pairs whose instructions alternate. Their 50 words do not fit
// the registers, so they pass through memory once a round. Constant time.
#pragma once

#include <utility>

#include "batching/keccak_round.h"
#include "batching/neon.h"

namespace pqbatch::keccak::arm {

struct TwoVectors {
  uint64x2_t low;
  uint64x2_t high;

  PQBATCH_INLINE TwoVectors operator^(const TwoVectors& b) const {
    return {low ^ b.low, high ^ b.high};
  }
  PQBATCH_INLINE TwoVectors operator&(const TwoVectors& b) const {
    return {low & b.low, high & b.high};
  }
  PQBATCH_INLINE TwoVectors operator~() const { return {~low, ~high}; }
  PQBATCH_INLINE void operator^=(std::uint64_t constant) {
    *this = *this ^ TwoVectors { vdupq_n_u64(constant), vdupq_n_u64(constant) };
  }
};

struct InsertRotation {
  template <unsigned Bits>
  static PQBATCH_INLINE TwoVectors left(const TwoVectors& a) {
    if constexpr (Bits == 0) {
      return a;
    } else {
      return {vsriq_n_u64(a.low << Bits, a.low, 64 - Bits),
              vsriq_n_u64(a.high << Bits, a.high, 64 - Bits)};
    }
  }
};

template <class Isa>
PQBATCH_INLINE void permute(Vector<std::uint64_t, 4> (&words)[kWords]) {
  static constexpr RoundConstants kConstants = round_constants();
  TwoVectors copies[2][kWords];
  std::memcpy(copies[0], words, sizeof words);
  TwoVectors* in = copies[0];
  TwoVectors* out = copies[1];
  TwoVectors parity[5];
  column_parities(in, parity);
  PQBATCH_NO_UNROLL
  for (const std::uint64_t constant : kConstants.of_round) {
    keccak::round<InsertRotation>(in, out, parity, constant);
    std::swap(in, out);
  }
  std::memcpy(words, in, sizeof words);
}

}  // namespace pqbatch::keccak::arm
