// The Saber implementations as tables of functions. Safe to include in baseline code; a function
// may be called only where the CPU has its instruction set.
#pragma once

#include <type_traits>

#include "batching/base/rows.h"
#include "schemes/common/offer.h"
#include "schemes/saber/params.h"

namespace pqbatch::saber {

// Each takes any count of items, at any alignment. Outputs must not overlap inputs or each other.
// A key with stride 0 is expanded once.
struct Kernels {
  void (*keygen)(std::size_t count, Random random, OutRows pk, OutRows sk);
  void (*encaps)(std::size_t count, Random random, InRows pk, OutRows ct, OutRows ss);
  void (*decaps)(std::size_t count, InRows sk, InRows ct, OutRows ss);
};

struct Implementation {
  Kernels of_rank[3];
  Kernels gost;

  template <class P>
  constexpr const Kernels& kernels() const {
    return std::is_same_v<P, SaberGost> ? gost : of_rank[P::kRank - LightSaber::kRank];
  }
};

// What kernels_SET.cpp defines for each instruction set, and the names under which it is offered.
template <class Isa>
struct Offers;

extern const Implementation kPortable;
template <>
struct Offers<Portable> {
  static constexpr Offer<Implementation> kAll[] = {{"portable", 1, nullptr, kPortable}};
};

extern const Implementation kAvx2, kAvx2Paper, kAvx2X4, kAvx2X4Paper;
template <>
struct Offers<Avx2> {
  static constexpr Offer<Implementation> kAll[] = {{"avx2", 1, nullptr, kAvx2, kAvx2Paper},
                                                   {"avx2-x4", 4, "avx2", kAvx2X4, kAvx2X4Paper}};
};

extern const Implementation kAvx512X8;
template <>
struct Offers<Avx512> {
  static constexpr Offer<Implementation> kAll[] = {{"avx512-x8", 8, "avx2", kAvx512X8}};
};

extern const Implementation kNeon, kNeonPaper, kNeonX2, kNeonX2Paper, kNeonX4, kNeonX4Paper;
template <>
struct Offers<Neon> {
  static constexpr Offer<Implementation> kAll[] = {
      {"neon", 1, nullptr, kNeon, kNeonPaper},
      {"neon-x2", 2, "neon", kNeonX2, kNeonX2Paper, kNeonX4, kNeonX4Paper}};
};

extern const Implementation kNeonSha3X2;
template <>
struct Offers<NeonSha3> {
  static constexpr Offer<Implementation> kAll[] = {{"neon-sha3-x2", 2, "neon", kNeonSha3X2}};
};

}  // namespace pqbatch::saber
