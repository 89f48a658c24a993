// Watches a plug-in's division instructions with breakpoints. x86-64 only.
#pragma once

#include "channel.h"

namespace pqbatch::runner {

// Is `execute`, and sums up what each division was given and what it gave, in any order.
//
// Request: for each division, in rising order: its address in the file, its length, and the bytes
// of its operand, or 0 to learn only whether it runs; a LaidOutCall.
// Reply: for each division a digest, which is 0 if it never ran; the report.
void watch_divisions(const Channel& channel, Message& request, Message& reply);

}  // namespace pqbatch::runner
