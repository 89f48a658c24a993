// Copies a block of A64 code so that it runs at another address and counts its instructions.
// Encodings are those of the Arm Architecture Reference Manual, chapter C4.
//
// A copy leaves registers and flags as the original would, and the link register holds original
// addresses, so unwinding and pointer authentication work. It needs two registers of its own
// between blocks: a copy is entered and left with x16 and x17 saved kSaveBytes below the stack.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pqbatch::runner::a64 {

using Instruction = std::uint32_t;
using Address = std::uint64_t;

// Far enough down to spare assembly that keeps data just below its stack, as the ABI forbids.
inline constexpr std::uint32_t kSaveBytes = 496;
// A block ends with its page, since the next need not be mapped.
inline constexpr std::size_t kPageBytes = 4096;
// A load of a literal grows most, to seven instructions; the rest is the count and two exits.
inline constexpr std::size_t kLongestCopy = 7 * kPageBytes / sizeof(Instruction) + 32;

// Where a block's copy is.
struct Link {
  Address original;
  Address copy;  // Surroundings::missing_copy, until one is made
};

// What copies refer to.
struct Surroundings {
  Link& (*link_to)(Address original);
  std::size_t tally_offset;  // from the thread pointer, of a pointer to that thread's count
  // Code to leave for, with the original address of the next block in x16.
  Address missing_copy;
  Address indirect_branch;
  Address after_system_call;
};

// Writes the copy of the block at `original` to `out`, and returns where it ends. All copies must
// lie within 128 MB, the reach of a branch.
Instruction* rewrite_block(Address original, Instruction* out, const Surroundings& around);

}  // namespace pqbatch::runner::a64
