// The block functions of the hashes, iterated so that nothing but their own cost is timed.
#pragma once

#include <pqbatch/plugin.h>

#include "batching/isa/target.h"
#include "schemes/hashes/iterations.h"

namespace pqbatch::hashes {

// Each is the operation `iterate`: state -> result.
template <class Isa>
struct Kernels {
  // The state is a message block. From the initial hash value, each step compresses the block into
  // the chaining value, and then the block becomes its own second half and that value. The result
  // is the last chaining value, written as a digest.
  static int sha256(void* state, pqbatch_call* call);
#if !PQBATCH_ISA_SHA256_ONLY
  static int sha512(void* state, pqbatch_call* call);

  // State and result are the 200 bytes of FIPS 202.
  static int keccak(void* state, pqbatch_call* call);
#endif
};

}  // namespace pqbatch::hashes
