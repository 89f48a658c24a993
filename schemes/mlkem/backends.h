// The two ways in which the policies are put together.
#pragma once

#include "batching/arithmetic/codec_scalar.h"
#include "batching/arithmetic/codec_simd.h"
#include "batching/isa/portable.h"
#include "schemes/mlkem/rejection.h"

namespace pqbatch::mlkem {

struct PortableBackend {
  using Isa = Portable;
  using Codec = ScalarCodec<Isa>;
  using Rejection = ScalarRejection<Isa>;
  static constexpr std::size_t kLanes = 1;
  static constexpr std::size_t kNarrowLanes = 1;
};

// NarrowLanes is the widest Keccak that is faster than a full register's.
template <class InstructionSet, std::size_t NarrowLanes>
struct SimdBackend {
  using Isa = InstructionSet;
  using Codec = SimdCodec<Isa>;
  using Rejection =
      std::conditional_t<Isa::kCompressesLanes, CompressingRejection<Isa>, SimdRejection<Isa>>;
  static constexpr std::size_t kLanes = Isa::kVectorBytes / 8;
  static constexpr std::size_t kNarrowLanes = NarrowLanes;
};

}  // namespace pqbatch::mlkem
