// How a lattice scheme packs, samples and hashes with an instruction set.
#pragma once

#include "batching/arithmetic/codec_scalar.h"
#include "batching/arithmetic/codec_simd.h"
#include "batching/arithmetic/rejection.h"
#include "batching/isa/portable.h"

namespace pqbatch {

struct PortableBackend {
  using Isa = Portable;
  using Codec = ScalarCodec<Isa>;
  template <class Stream>
  using Rejection = ScalarRejection<Isa, Stream>;
  static constexpr std::size_t kLanes = 1;
  static constexpr std::size_t kNarrowLanes = 1;
};

// NarrowLanes is the widest Keccak that is faster than a full register's.
template <class InstructionSet, std::size_t NarrowLanes>
struct SimdBackend {
  using Isa = InstructionSet;
  using Codec = SimdCodec<Isa>;
  template <class Stream>
  using Rejection = std::conditional_t<Isa::kCompressesLanes, CompressingRejection<Isa, Stream>,
                                       SimdRejection<Isa, Stream>>;
  static constexpr std::size_t kLanes = Isa::kVectorBytes / 8;
  static constexpr std::size_t kNarrowLanes = NarrowLanes;
};

}  // namespace pqbatch
