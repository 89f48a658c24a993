// What the implementation and its knobs choose. Safe to include in baseline code.
#pragma once

#include <cstddef>

namespace pqbatch::sidh {

// How an element of Fp is inverted.
enum class Inversion { kDivsteps, kFermat, kGcdVartime };

// How a batch in Fp2 is inverted; see batching/arithmetic/inversion.h.
enum class Method { kSingle, kQuadratic, kMontgomery, kPbInv };

struct Options {
  Method method = Method::kPbInv;
  Inversion inversion = Inversion::kDivsteps;
  std::size_t round_threads = 1;
};

}  // namespace pqbatch::sidh
