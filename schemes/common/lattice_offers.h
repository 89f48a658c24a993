// The names under which ML-KEM and ML-DSA are offered, for each instruction set.
#pragma once

#include "schemes/common/offer.h"

namespace pqbatch {

// Code is the scheme's table of functions, and Tables has one of those for each name.
template <class Code, class Tables, class Isa>
struct LatticeOffers;

template <class Code, class Tables>
struct LatticeOffers<Code, Tables, Portable> {
  static constexpr Offer<Code> kAll[] = {{"portable", 1, nullptr, Tables::kPortable}};
};

template <class Code, class Tables>
struct LatticeOffers<Code, Tables, Avx2> {
  static constexpr Offer<Code> kAll[] = {{"avx2", 1, nullptr, Tables::kAvx2},
                                         {"avx2-x4", 4, "avx2", Tables::kAvx2X4}};
};

template <class Code, class Tables>
struct LatticeOffers<Code, Tables, Avx512> {
  static constexpr Offer<Code> kAll[] = {{"avx512-x8", 8, "avx2", Tables::kAvx512X8}};
};

template <class Code, class Tables>
struct LatticeOffers<Code, Tables, Neon> {
  static constexpr Offer<Code> kAll[] = {{"neon", 1, nullptr, Tables::kNeon},
                                         {"neon-x2", 2, "neon", Tables::kNeonX2}};
};

template <class Code, class Tables>
struct LatticeOffers<Code, Tables, NeonSha3> {
  static constexpr Offer<Code> kAll[] = {{"neon-sha3-x2", 2, "neon", Tables::kNeonSha3X2}};
};

}  // namespace pqbatch
