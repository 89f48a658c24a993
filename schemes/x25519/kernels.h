// The X25519 implementations as tables of functions. Safe to include in baseline code; a function
// may be called only where the CPU has its instruction set.
#pragma once

#include "batching/base/constant_time.h"
#include "batching/base/declassify.h"
#include "batching/base/rows.h"

namespace pqbatch::x25519 {

constexpr std::size_t kBytes = 32;  // of a secret key, a public key and a shared secret

// Each takes any count of items, at any alignment. Outputs must not overlap inputs or each other.
// Any 32 bytes are a secret key. A peer's point of small order gives a secret of zeros.
struct Kernels {
  void (*public_keys)(std::size_t count, InRows sk, OutRows pk);
  void (*agree)(std::size_t count, InRows sk, InRows peers, OutRows ss);
  // Both, with secret keys that it asks for in one request each, and then wipes.
  void (*respond)(std::size_t count, Random random, InRows peers, OutRows pk, OutRows ss);
};

// Each kernels_SET.cpp defines that of its instruction set.
struct Tables {
  static const Kernels kPortable, kAvx2X4, kAvx512X8, kIfmaX8;
};

PQBATCH_INLINE void keygen(const Kernels& kernels, std::size_t count, Random random, OutRows pk,
                           OutRows sk) {
  for (std::size_t i = 0; i < count; ++i) {
    random.draw(random.source, i, sk[i], kBytes);
  }
  kernels.public_keys(count, sk, pk);
}

// The check of RFC 7748, section 6.1, which TLS requires.
PQBATCH_INLINE bool is_of_small_order(const std::uint8_t* ss) {
  constexpr std::uint8_t kZeros[kBytes] = {};
  std::uint64_t is_nonzero = mask_if_different<kBytes>(ss, kZeros);
  declassify(&is_nonzero, sizeof is_nonzero);  // it follows from the peer's point alone
  return is_nonzero == 0;
}

}  // namespace pqbatch::x25519
