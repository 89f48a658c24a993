#include "round.h"

#include <benchmark/benchmark.h>

#include <array>
#include <cmath>
#include <limits>

namespace pqbatch::runner {
namespace {

constexpr double kUnmeasured = std::numeric_limits<double>::quiet_NaN();
constexpr std::array kCounters = {"ticks", "cycles", "instructions", "device_ns"};

class ReplyReporter : public benchmark::BenchmarkReporter {
 public:
  explicit ReplyReporter(Message& reply) : reply_(reply) {}

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      reply_ << std::llround(run.counters.at("calls").value);
      append(run.real_accumulated_time * 1e9);
      for (const char* counter : kCounters) {
        append(run.counters.at(counter).value);
      }
    }
  }

 private:
  // Nothing takes no time: a total of zero is a clock that did not work.
  void append(double total) { reply_ << (total > 0 ? std::to_string(std::llround(total)) : ""); }

  Message& reply_;
};

struct Slice {
  std::size_t laps;
  std::size_t calls_per_lap;
  std::size_t warm_up_calls;
};

void run_slice(benchmark::State& state, TimedCase& timed, const Slice& slice, std::size_t position,
               const Clocks& clocks) {
  Team team(timed.threads(), [&timed](std::size_t member) { timed.run_share(member); });
  if (slice.warm_up_calls > 0) {
    timed.seek(~position >> 1);  // other inputs than those about to be timed
    timed.lap(slice.warm_up_calls, team, clocks);
  }
  timed.seek(position);
  std::array<double, kCounters.size()> totals{};
  while (state.KeepRunning()) {
    const Cost cost = timed.lap(slice.calls_per_lap, team, clocks);
    // A clock that steps back spoils the whole slice, whose other laps could hide it.
    state.SetIterationTime(cost.ns < 0 ? kUnmeasured : cost.ns * 1e-9);
    totals[0] += cost.ticks.value_or(kUnmeasured);
    totals[1] += cost.cycles.value_or(kUnmeasured);
    totals[2] += cost.instructions.value_or(kUnmeasured);
    totals[3] += timed.device_ns();
  }
  state.counters["calls"] = static_cast<double>(slice.laps * slice.calls_per_lap);
  for (std::size_t i = 0; i < totals.size(); ++i) {
    state.counters[kCounters[i]] = totals[i];
  }
}

std::size_t divide_up(std::size_t total, std::size_t part) { return (total + part - 1) / part; }

}  // namespace

void run_round(std::deque<TimedCase>& cases, const Clocks& clocks,
               const std::function<void(std::size_t)>& announce, Message& request, Message& reply) {
  const std::size_t position = request.take_size();
  while (!request.exhausted()) {
    const std::size_t index = request.take_size();
    const std::size_t calls = request.take_size();
    const std::size_t laps = divide_up(calls, cases.at(index).max_calls_per_lap());
    const Slice slice{laps, divide_up(calls, laps), request.take_size()};
    const auto body = [&, index, slice](benchmark::State& state) {
      announce(index);
      run_slice(state, cases[index], slice, position, clocks);
    };
    benchmark::RegisterBenchmark(std::to_string(index).c_str(), body)
        ->Iterations(static_cast<benchmark::IterationCount>(laps))
        ->UseManualTime();
  }
  ReplyReporter reporter(reply);
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::ClearRegisteredBenchmarks();
}

}  // namespace pqbatch::runner
