// A polynomial as 256 16-bit coefficients, in order, in whole registers.
#pragma once

#include "batching/base/vector.h"

namespace pqbatch {

constexpr std::size_t kDegree = 256;

// Of a polynomial with `width` bits to a coefficient.
PQBATCH_INLINE constexpr std::size_t packed_bytes(unsigned width) { return kDegree * width / 8; }

// Coefficients are unsigned so that sums wrap. Where their sign matters they are read as two's
// complement.
template <class Isa>
struct Poly {
  using V = Register<std::uint16_t, Isa>;
  static constexpr std::size_t kLanes = sizeof(V) / sizeof(std::uint16_t);
  static constexpr std::size_t kVectors = kDegree / kLanes;

  V vectors[kVectors];
};

// The top Width bits of each coefficient, as a signed number.
template <unsigned Width, class V>
PQBATCH_INLINE V signed_top_bits(V coeffs) {
  using Signed = Vector<std::int16_t, sizeof(V) / sizeof(std::int16_t)>;
  return bit_cast<V>(bit_cast<Signed>(coeffs) >> (16 - Width));
}

// The representative modulo 2^Width in [-2^(Width-1), 2^(Width-1)).
template <unsigned Width, class V>
PQBATCH_INLINE V centred(V coeffs) {
  return signed_top_bits<Width>(coeffs << (16 - Width));
}

}  // namespace pqbatch
