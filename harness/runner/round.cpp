#include "round.h"

#include <benchmark/benchmark.h>

#include <array>
#include <cmath>
#include <limits>

namespace pqbatch::runner {
namespace {

constexpr double kUnmeasured = std::numeric_limits<double>::quiet_NaN();
constexpr std::array kCounters = {"ticks",     "cycles",  "instructions",
                                  "device_ns", "lost_ns", "spoiled"};

class ReplyReporter : public benchmark::BenchmarkReporter {
 public:
  explicit ReplyReporter(Message& reply) : reply_(reply) {}

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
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

struct Calls {
  explicit Calls(Message& request) : position(request.take_size()), count(request.take_size()) {}

  std::size_t position;
  std::size_t count;
};

void run_slice(benchmark::State& state, TimedCase& timed, Calls warm_up, Calls calls,
               const Clocks& clocks) {
  Team team(timed.threads(), [&timed](std::size_t member) { timed.run_share(member); });
  timed.seek(warm_up.position);
  for (std::size_t call = 0; call < warm_up.count; ++call) {
    timed.lap(1, team, clocks);
  }
  timed.seek(calls.position);
  std::array<double, kCounters.size()> totals{};
  for (auto laps = static_cast<std::size_t>(state.max_iterations); state.KeepRunning(); --laps) {
    const std::size_t count = calls.count / laps;
    calls.count -= count;
    const auto [cost, interruption, device_ns] = timed.lap(count, team, clocks);
    // A clock that steps back spoils the whole slice, whose other laps could hide it.
    state.SetIterationTime(cost.ns < 0 ? kUnmeasured : cost.ns * 1e-9);
    totals[0] += cost.ticks.value_or(kUnmeasured);
    totals[1] += cost.cycles.value_or(kUnmeasured);
    totals[2] += cost.instructions.value_or(kUnmeasured);
    totals[3] += device_ns;
    totals[4] += interruption.lost_ns;
    totals[5] += interruption.spoils ? 1 : 0;
  }
  for (std::size_t i = 0; i < totals.size(); ++i) {
    state.counters[kCounters[i]] = totals[i];
  }
}

std::size_t divide_up(std::size_t total, std::size_t part) { return (total + part - 1) / part; }

}  // namespace

void run_round(std::deque<TimedCase>& cases, const Clocks& clocks,
               const std::function<void(std::size_t)>& announce, Message& request, Message& reply) {
  while (!request.exhausted()) {
    const std::size_t index = request.take_size();
    const Calls warm_up(request);
    const Calls calls(request);
    const std::size_t laps = divide_up(calls.count, cases.at(index).max_calls_per_lap());
    const auto body = [&, index, warm_up, calls](benchmark::State& state) {
      announce(index);
      run_slice(state, cases[index], warm_up, calls, clocks);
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
