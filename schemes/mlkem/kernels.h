// The ML-KEM implementations as tables of functions. Safe to include in baseline code; a function
// may be called only where the CPU has its instruction set.
#pragma once

#include "batching/base/rows.h"
#include "schemes/common/lattice_offers.h"
#include "schemes/mlkem/params.h"

namespace pqbatch::mlkem {

// The status of an item. One whose key fails the check of FIPS 203, section 7.2 or 7.3, gets zeros
// for its outputs.
constexpr std::int32_t kGoodKey = 0;
constexpr std::int32_t kBadKey = 1;

// Each takes any count of items, at any alignment. Outputs must not overlap inputs or each other.
// A key with stride 0 is checked and expanded once. Key generation asks for d | z in one request,
// and encapsulation for m.
struct Kernels {
  void (*keygen)(const Params& p, std::size_t count, Random random, OutRows ek, OutRows dk);
  void (*encaps)(const Params& p, std::size_t count, Random random, InRows ek, OutRows ct,
                 OutRows ss, std::int32_t* status);
  void (*decaps)(const Params& p, std::size_t count, InRows dk, InRows ct, OutRows ss,
                 std::int32_t* status);
  // The checks of the two above, alone.
  void (*check_ek)(const Params& p, std::size_t count, InRows ek, std::int32_t* status);
  void (*check_dk)(const Params& p, std::size_t count, InRows dk, std::int32_t* status);
};

// Each kernels_SET.cpp defines those of its instruction set.
struct Tables {
  static const Kernels kPortable, kAvx2, kAvx2X4, kAvx512X8, kNeon, kNeonX2, kNeonSha3X2;
};

template <class Isa>
using Offers = LatticeOffers<Kernels, Tables, Isa>;

}  // namespace pqbatch::mlkem
