// What the processor at hand can run.
#pragma once

namespace pqbatch::library {

// Each library has a table of its code, in this order.
#ifdef __x86_64__
enum Tier { kPortable, kAvx2, kAvx512, kTiers };
#else
enum Tier { kNeon, kNeonSha3, kTiers };
#endif

// The widest.
Tier chosen_tier();

// Zeroes the registers that its code may have left secrets in, and that later code could spill.
void clear_registers();

}  // namespace pqbatch::library
