// Measures what calls of a plug-in take from malloc and its kin.
#pragma once

#include "channel.h"
#include "timed_case.h"

namespace pqbatch::runner {

// Request: a number of calls. Reply: the most bytes that one of them held at once, as requested,
// of the blocks that it allocated itself. From then on the process allocates more slowly.
void probe_heap(TimedCase& watched, Message& request, Message& reply);

}  // namespace pqbatch::runner
