// The implementations for processors as tables of functions. Safe to include in baseline code; a
// function may be called only where the CPU has its instruction set.
#pragma once

#include "batching/isa/tags.h"
#include "schemes/common/signature_batch.h"
#include "schemes/slhdsa/params.h"

namespace pqbatch::slhdsa {

// For one family of hashes and one n. Key generation asks for 3n random bytes in one request, and
// hedged signing for n.
struct Kernels {
  void (*keygen)(const Params& params, const KeygenBatch& batch);
  void (*sign)(const Params& params, const SigningBatch& batch);
  void (*verify)(const Params& params, const VerifyingBatch& batch);
};

// An instruction set's. One that has nothing to offer Keccak has null pointers for kShake.
struct Table {
  static constexpr std::size_t kSize = 6;

  static PQBATCH_INLINE constexpr std::size_t place_of(Family family, unsigned n) {
    return (family == Family::kSha2 ? 0 : kSize / 2) + n / 8 - 2;
  }

  Kernels kernels[kSize];
};

// kernels.cpp defines the one that is named after the tag that it is compiled for.
namespace tables {
extern const Table Portable, ShaNi, Avx2, Avx512, Neon, NeonSha2, NeonSha512;
}

}  // namespace pqbatch::slhdsa
