// The centred binomial distribution.
#pragma once

#include "batching/arithmetic/poly.h"

namespace pqbatch {

// Each coefficient takes 2 Eta bits: the ones in their low half less those in the high.
// Constant time.
template <unsigned Eta, class Codec, class Isa>
PQBATCH_NOINLINE void sample_binomial(const std::uint8_t* noise, Poly<Isa>& poly) {
  using V = typename Poly<Isa>::V;
  constexpr std::uint16_t kLowestOfEach = 1U | 1U << Eta;
  constexpr std::uint16_t kLowHalf = (1U << Eta) - 1;
  Codec::template unpack<2 * Eta>(noise, poly);
  for (V& coeffs : poly.vectors) {
    V counts{};  // one in each half
    PQBATCH_UNROLL
    for (unsigned bit = 0; bit < Eta; ++bit) {
      counts += (coeffs >> bit) & kLowestOfEach;
    }
    coeffs = (counts & kLowHalf) - (counts >> Eta);
  }
}

}  // namespace pqbatch
