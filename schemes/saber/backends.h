// The two ways in which the policies are put together.
#pragma once

#include "batching/arithmetic/codec_scalar.h"
#include "batching/arithmetic/codec_simd.h"
#include "schemes/saber/hashes.h"
#include "schemes/saber/ntt.h"
#include "schemes/saber/toom.h"

namespace pqbatch::saber {

// Saber as its authors and the SaberX4 paper compute it: lanes serve the items' hashes alone.
template <class InstructionSet>
struct ToomBackend {
  using Isa = InstructionSet;
  using Codec = ScalarCodec<Isa>;
  using Multiplier = ToomCook<Isa>;
  template <std::size_t Lanes>
  using Hashes = LockstepHashes<Isa, Lanes>;
  static constexpr std::size_t kFewestLanes = 1;
};

template <class InstructionSet, std::size_t FewestLanes>
struct NttBackend {
  using Isa = InstructionSet;
  using Codec = SimdCodec<Isa>;
  using Multiplier = Ntt<Isa>;
  template <std::size_t Lanes>
  using Hashes = std::conditional_t<2 * Lanes * sizeof(std::uint64_t) <= Isa::kVectorBytes,
                                    PooledHashes<Isa, Lanes>, LockstepHashes<Isa, Lanes>>;
  static constexpr std::size_t kFewestLanes = FewestLanes;
};

}  // namespace pqbatch::saber
