// What the forms of limbs in vector registers have in common; see field.h.
#pragma once

#include "batching/base/vector.h"

namespace pqbatch::x25519 {

template <class Isa>
struct VectorLanes {
  using V = typename Isa::U64;

  static PQBATCH_INLINE V look_up(const std::uint64_t (&entries)[8], V index) {
    return Isa::look_up(entries, index);
  }

  static PQBATCH_INLINE V conceal(V mask) {
    Isa::settle(mask);
    return mask;
  }
};

}  // namespace pqbatch::x25519
