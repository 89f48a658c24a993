// The three operations as a table of functions.
#pragma once

#include "batching/arithmetic/backends.h"
#include "schemes/mldsa/kernels.h"
#include "schemes/mldsa/keygen.h"
#include "schemes/mldsa/sign.h"
#include "schemes/mldsa/verify.h"

namespace pqbatch::mldsa {

// With up to GroupSize items under way at once.
template <class Backend, std::size_t GroupSize>
struct Dsa {
  static_assert(GroupSize <= Backend::kLanes);

  static void keygen(const Params& p, const KeygenBatch& batch) {
    KeyGenerator<Backend>::run(p, batch, GroupSize);
  }

  static void sign(const Params& p, const SigningBatch& batch, bool refills) {
    Signer<Backend>::run(p, batch, GroupSize, refills);
  }

  static void verify(const Params& p, const VerifyingBatch& batch) {
    Verifier<Backend>::run(p, batch, GroupSize);
  }

  static constexpr Kernels kernels() { return {keygen, sign, verify}; }
};

}  // namespace pqbatch::mldsa
