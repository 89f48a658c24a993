#pragma once

#include <deque>
#include <functional>

#include "channel.h"
#include "clocks.h"
#include "timed_case.h"

namespace pqbatch::runner {

// Times one slice of each listed case, in the order given, as one run of Google Benchmark.
// `announce` is told each case's index before any of its code runs.
//
// Request, for each slice: case; the workload position and the number of its warm-up calls; the
// position and the number of its timed calls. Reply, for each slice: ns, ticks, cycles,
// instructions, device ns and lost ns, with an empty word for zero or what was not measured; and a
// word that is not empty if an interruption of unknown length spoiled it.
void run_round(std::deque<TimedCase>& cases, const Clocks& clocks,
               const std::function<void(std::size_t)>& announce, Message& request, Message& reply);

}  // namespace pqbatch::runner
