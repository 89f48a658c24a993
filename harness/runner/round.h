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
// Request: the workload position that every slice starts at; then for each slice: case, calls,
// warm-up calls. Reply, for each slice: calls made (rounded up to equal laps), ns, ticks, cycles,
// instructions and device ns, with an empty word for what was not measured.
void run_round(std::deque<TimedCase>& cases, const Clocks& clocks,
               const std::function<void(std::size_t)>& announce, Message& request, Message& reply);

}  // namespace pqbatch::runner
