// The Saber implementations as tables of functions. Safe to include in baseline code; a function
// may be called only where the CPU has its instruction set.
#pragma once

#include <type_traits>

#include "batching/base/rows.h"
#include "schemes/saber/params.h"

namespace pqbatch::saber {

// Each takes any count of items, at any alignment. Outputs must not overlap inputs or each other.
// The same-key forms read the key of item 0 alone.
struct Kernels {
  void (*keygen)(std::size_t count, Random random, OutRows pk, OutRows sk);
  void (*encaps)(std::size_t count, Random random, InRows pk, OutRows ct, OutRows ss);
  void (*decaps)(std::size_t count, InRows sk, InRows ct, OutRows ss);
  decltype(encaps) encaps_samekey;
  decltype(decaps) decaps_samekey;
};

struct Implementation {
  Kernels of_rank[3];
  Kernels gost;

  template <class P>
  constexpr const Kernels& kernels() const {
    return std::is_same_v<P, SaberGost> ? gost : of_rank[P::kRank - LightSaber::kRank];
  }
};

extern const Implementation kPortable;
extern const Implementation kAvx2;
extern const Implementation kAvx2Paper;
extern const Implementation kAvx2X4;
extern const Implementation kAvx2X4Paper;
extern const Implementation kAvx512X8;
extern const Implementation kNeon;
extern const Implementation kNeonPaper;
extern const Implementation kNeonX2;
extern const Implementation kNeonX2Paper;
extern const Implementation kNeonX4;
extern const Implementation kNeonX4Paper;
extern const Implementation kNeonSha3X2;

}  // namespace pqbatch::saber
