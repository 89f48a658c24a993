// The tag of x86's SHA extensions.
#pragma once

#include "batching/isa/capabilities.h"

namespace pqbatch {

// Without AVX: the SHA instructions have no VEX form, and Intel's cores charge for mixing the two.
struct ShaNi : Capabilities {
  static constexpr std::size_t kVectorBytes = 16;
  static constexpr std::size_t kRegisters = 16;
  static constexpr bool kHasX86Sha256 = true;
};

}  // namespace pqbatch
