// What the processor at hand can run.
#pragma once

#include "batching/isa/tags.h"

namespace pqbatch::library {

// The instruction sets that a library chooses from. Its table of code is in this order.
#ifdef __x86_64__
enum Tier { kPortable, kAvx2, kAvx512, kTiers };
using TierTags = TagList<Portable, Avx2, Avx512>;
#else
enum Tier { kNeon, kNeonSha3, kTiers };
using TierTags = TagList<Neon, NeonSha3>;
#endif

// The widest.
Tier chosen_tier();

// The widest SHA-2 that has instructions of its own here. It does not follow from the tier.
enum class Sha2 { kUnknown, kNone, kSha256, kSha512 };
Sha2 sha2_instructions();

// Whether the tier is kAvx512, and the processor also has IFMA and what goes with it.
bool has_ifma();

// Zeroes the registers that its code may have left secrets in, and that later code could spill.
void clear_registers();

}  // namespace pqbatch::library
