// The ML-DSA implementations as tables of functions. Safe to include in baseline code; a function
// may be called only where the CPU has its instruction set.
#pragma once

#include "schemes/common/lattice_offers.h"
#include "schemes/common/signature_batch.h"
#include "schemes/mldsa/params.h"

namespace pqbatch::mldsa {

// Key generation asks for xi in one request, and hedged signing for rnd. Signing refuses a key
// whose s1 or s2 is out of range, or with which no attempt passes. sign.h explains `refills`.
struct Kernels {
  void (*keygen)(const Params& p, const KeygenBatch& batch);
  void (*sign)(const Params& p, const SigningBatch& batch, bool refills);
  void (*verify)(const Params& p, const VerifyingBatch& batch);
};

// Each kernels_SET.cpp defines those of its instruction set.
struct Tables {
  static const Kernels kPortable, kAvx2, kAvx2X4, kAvx512X8, kNeon, kNeonX2, kNeonSha3X2;
};

template <class Isa>
using Offers = LatticeOffers<Kernels, Tables, Isa>;

}  // namespace pqbatch::mldsa
