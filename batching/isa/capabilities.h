// What an instruction set's tag states. Kernels ask for a capability by its name here, and never
// deduce one from the tag's identity or from the width of its vectors.
#pragma once

#include "batching/base/vector.h"

namespace pqbatch {

// Every tag derives from this, restates what is true of it, and adds two sizes: kVectorBytes, the
// width of a register, and kRegisters, how many there are.
struct Capabilities {
  // Each of these promises the members of the tag that it names.

  // select_bytes, a shuffle of bytes whose indices are in a register, and add_bytes_saturated
  // unless the tag has the next capability.
  static constexpr bool kSelectsBytes = false;
  // select_bytes_of_32, select_bytes_or and load_four_tables.
  static constexpr bool kHasTableLookups = false;
  // lanes_below and store_lanes.
  static constexpr bool kCompressesLanes = false;
  // majority, in one instruction, on vectors of any width up to a register's.
  static constexpr bool kHasTernaryLogic = false;

  // Each of these admits a hash's own code for the instructions that it names.

  // A64 and its NEON.
  static constexpr bool kHasNeon = false;
  // ARM's EOR3, RAX1, XAR and BCAX.
  static constexpr bool kHasArmSha3 = false;
  // ARM's SHA256H and SHA512H, and their kin.
  static constexpr bool kHasArmSha256 = false;
  static constexpr bool kHasArmSha512 = false;
  // AVX-512 F and VL, and with them load_halves and store_halves.
  static constexpr bool kHasAvx512 = false;
  // x86's SHA256RNDS2 and its kin.
  static constexpr bool kHasX86Sha256 = false;

  // These choose between ways to write one thing, and bear on speed alone.

  // Lanes of 32 and 64 bits rotate in one instruction.
  static constexpr bool kRotatesLanes = false;
  // Fewer units shift than add or move bytes.
  static constexpr bool kHasFewShifters = false;
  // Half a register keeps every instruction and gets more execution units.
  static constexpr bool kHasFastHalves = false;

  // A hint to have a vector computed by now, which a tag may put into effect.
  template <class V>
  static PQBATCH_INLINE void settle(V& /*a*/) {}
};

}  // namespace pqbatch
