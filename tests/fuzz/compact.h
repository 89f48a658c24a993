// Goes ahead of every file of a sanitized build, and leaves inlining and unrolling to the compiler:
// checks that are copied as often as the kernels ask take minutes to compile. That is safe in a
// plug-in, which has one set of flags and links its baseline file first.
#pragma once

// These stay as they are, so that a hash's state is in registers and not in checked memory.
#include "batching/base/vector.h"
#include "batching/keccak/round.h"
#include "batching/sha2/round.h"

#undef PQBATCH_INLINE
#undef PQBATCH_UNROLL
#define PQBATCH_INLINE inline
#define PQBATCH_UNROLL
