// Marks secrets as uninitialised, so that valgrind or MemorySanitizer reports what they decide.
#pragma once

#include "channel.h"

namespace pqbatch::runner {

// Is `execute`, with the randomness and the secret inputs marked. Before the call it branches on a
// secret of its own, in planted_branch, which valgrind must report. Under MemorySanitizer a process
// serves one such request: the runner is not instrumented, so old marks would stay on its stack.
//
// Request: a byte for each input, 1 if it is secret; a LaidOutCall.
// Reply: for each column and then each item, a byte that is 1 if it holds any mark; the report.
void follow(const Channel& channel, Message& request, Message& reply);

}  // namespace pqbatch::runner
