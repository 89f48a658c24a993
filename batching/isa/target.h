// The row of InstructionSets.cmake that this file is being compiled for. Safe in baseline code: the
// tag is only declared, and kernels get the rest with #include PQBATCH_ISA_HEADER.
// PQBATCH_ISA_SHA256_ONLY is 1 if the set has nothing to offer SHA-512 or Keccak.
#pragma once

#include <cstddef>

#include "batching/isa/tags.h"

namespace pqbatch::target {

using Isa = PQBATCH_ISA_TAG;
constexpr const char* kName = PQBATCH_ISA_NAME;
constexpr const char* kCpuFeatures = PQBATCH_ISA_FEATURES;

// Lanes for hashes of 32-bit and of 64-bit words.
constexpr std::size_t kLanes32 = PQBATCH_ISA_HASH_LANES;
constexpr std::size_t kLanes64 = (kLanes32 + 1) / 2;
constexpr std::size_t kKeccakLanes = PQBATCH_ISA_KECCAK_LANES;

}  // namespace pqbatch::target
