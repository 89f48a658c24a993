// The ways in which the policies are put together on ARM.
#pragma once

#include "schemes/saber/backends.h"
#include "schemes/saber/ntt_neon.h"

namespace pqbatch::saber {

template <class Isa>
struct NeonBackend : NttBackend<Isa, 1> {
  using Multiplier = NeonNtt<Isa>;
};

// As the published SaberX2: an NTT, with only the items' hashes and the rounding in lanes.
template <class Isa>
struct SaberX2Backend : ToomBackend<Isa> {
  using Multiplier = NeonNtt<Isa>;
};

}  // namespace pqbatch::saber
