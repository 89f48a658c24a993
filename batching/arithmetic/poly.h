// A polynomial as 256 coefficients of 16 or of 32 bits, in order, in whole registers.
#pragma once

#include "batching/base/vector.h"

namespace pqbatch {

constexpr std::size_t kDegree = 256;

// Of a polynomial with `width` bits to a coefficient.
PQBATCH_INLINE constexpr std::size_t packed_bytes(unsigned width) { return kDegree * width / 8; }

// Coefficients are unsigned so that sums wrap. Where their sign matters they are read as two's
// complement.
template <class Isa, class Coeff = std::uint16_t>
struct Poly {
  using V = Register<Coeff, Isa>;
  static constexpr std::size_t kLanes = sizeof(V) / sizeof(Coeff);
  static constexpr std::size_t kVectors = kDegree / kLanes;

  V vectors[kVectors];
};

template <class Isa>
using WidePoly = Poly<Isa, std::uint32_t>;

// The low halves of two vectors of a WidePoly, as one vector of a Poly.
template <class Isa>
PQBATCH_INLINE typename Poly<Isa>::V narrowed(typename WidePoly<Isa>::V a,
                                              typename WidePoly<Isa>::V b) {
  return bit_cast<typename Poly<Isa>::V>(shuffle<std::uint16_t, EveryOther<0>>(a, b));
}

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
