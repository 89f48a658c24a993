// The ML-KEM implementations as tables of functions. Safe to include in baseline code; a function
// may be called only where the CPU has its instruction set.
#pragma once

#include "batching/base/rows.h"
#include "schemes/common/offer.h"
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

// What kernels_SET.cpp defines for each instruction set, and the names under which it is offered.
template <class Isa>
struct Offers;

extern const Kernels kPortable;
template <>
struct Offers<Portable> {
  static constexpr Offer<Kernels> kAll[] = {{"portable", 1, nullptr, kPortable}};
};

extern const Kernels kAvx2, kAvx2X4;
template <>
struct Offers<Avx2> {
  static constexpr Offer<Kernels> kAll[] = {{"avx2", 1, nullptr, kAvx2},
                                            {"avx2-x4", 4, "avx2", kAvx2X4}};
};

extern const Kernels kAvx512X8;
template <>
struct Offers<Avx512> {
  static constexpr Offer<Kernels> kAll[] = {{"avx512-x8", 8, "avx2", kAvx512X8}};
};

extern const Kernels kNeon, kNeonX2;
template <>
struct Offers<Neon> {
  static constexpr Offer<Kernels> kAll[] = {{"neon", 1, nullptr, kNeon},
                                            {"neon-x2", 2, "neon", kNeonX2}};
};

extern const Kernels kNeonSha3X2;
template <>
struct Offers<NeonSha3> {
  static constexpr Offer<Kernels> kAll[] = {{"neon-sha3-x2", 2, "neon", kNeonSha3X2}};
};

}  // namespace pqbatch::mlkem
