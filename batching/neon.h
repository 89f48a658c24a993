// The tags of 64-bit ARM, with the instructions that vector extensions cannot spell.
// Compile with PQBATCH_NEON_FLAGS or PQBATCH_NEON_SHA3_FLAGS (InstructionSets.cmake).
#pragma once

#include <arm_neon.h>

#include "batching/vector.h"

namespace pqbatch {

struct Neon {
  static constexpr std::size_t kVectorBytes = 16;
  static constexpr std::size_t kRegisters = 32;
  using U16 = Vector<std::uint16_t, 8>;

  // Has `a` computed by now. Compilers otherwise regroup a long sum until its terms spill.
  template <class V>
  static PQBATCH_INLINE void settle(V& a) {
    __asm__ volatile("" : "+w"(a));
  }

  // Byte i becomes byte index[i], or zero if index[i] is not in 0 to 15.
  static PQBATCH_INLINE U16 select_bytes(U16 a, U16 index) {
    return U16(vqtbl1q_u8(uint8x16_t(a), uint8x16_t(index)));
  }
};

// With EOR3, RAX1, XAR and BCAX.
struct NeonSha3 : Neon {};

}  // namespace pqbatch
