// Watches calls of a plug-in for their stack, the functions that they enter and where they spend
// their time. Addresses are those of the plug-in's file. Every call's outputs are still compared.
#pragma once

#include "channel.h"
#include "timed_case.h"

namespace pqbatch::runner {

// Request: a number of calls. Reply: the most bytes of stack that one of them wrote, with the few
// words that it takes the runner to make the call.
void probe_stack(TimedCase& watched, Message& request, Message& reply);

// Request: a number of calls, the plug-in's path, and an array of its functions' addresses,
// ascending. Reply: an array of those that were entered.
void probe_functions(TimedCase& watched, Message& request, Message& reply);

// Request: a number of samples, and the plug-in's path. Makes whole calls until it has that many.
// Reply: an array of the addresses at which a timer interrupted them.
void probe_time(TimedCase& watched, Message& request, Message& reply);

}  // namespace pqbatch::runner
