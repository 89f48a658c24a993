// SHA-256 and SHA-512 in the lanes of plain NEON.
#pragma once

#include <arm_neon.h>

#include "batching/sha2/cpu_parts.h"

namespace pqbatch::sha2 {

// The parts of a round (round.h) for a NEON register.
template <class Isa, class Word>
struct NeonParts : CpuParts<Isa, Word> {
  using CpuParts<Isa, Word>::CpuParts;

  // A shift and a shift-and-insert. Compilers do not fold the second, so padding goes without it.
  template <class Sha, unsigned Bits>
  static PQBATCH_INLINE Word rotate_right(Word x) {
    if (__builtin_constant_p(x)) {
      return PlainParts::rotate_right<Sha, Bits>(x);
    }
    if constexpr (kWordBits<Sha> == 32) {
      return Word(vsliq_n_u32(uint32x4_t(x >> Bits), uint32x4_t(x), 32 - Bits));
    } else {
      return Word(vsliq_n_u64(uint64x2_t(x >> Bits), uint64x2_t(x), 64 - Bits));
    }
  }

  // Where x and y differ, z decides.
  static PQBATCH_INLINE Word majority(Word x, Word y, Word z) {
    return Word(vbslq_u32(uint32x4_t(x ^ y), uint32x4_t(z), uint32x4_t(y)));
  }
};

}  // namespace pqbatch::sha2
