// The clocks and counters of this machine, found by trying them.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>

namespace pqbatch::runner {

// What was spent over some stretch. A part that could not be measured has no value.
struct Cost {
  double ns = 0;
  std::optional<double> ticks;
  std::optional<double> cycles;
  std::optional<double> instructions;
};

struct ClockStep {
  double ns = 0;           // the least by which two readings differ; 0 if it was not seen to move
  bool is_coarse = false;  // two readings may be equal
};

struct ClockSteps {
  ClockStep elapsed;
  ClockStep cpu;
};

std::int64_t read_clock_ns(clockid_t clock);

// Whether `probe` returns when called in a child process: reading a register may be forbidden.
bool survives(void (*probe)());

// How far a 64-bit counter advanced, across a wrap too. No value if it stepped back.
std::optional<double> advance(std::uint64_t before, std::uint64_t after);

// What an errno from perf_event_open means, and what to try.
std::string explain_counter_error(int error);

// What perf_event_open is asked for. On a hybrid processor an event counts on one kind of core, and
// Python names those of the kind that it holds the runner to (see base/cores.py).
struct Events {
  std::uint32_t type = PERF_TYPE_HARDWARE;
  std::uint64_t cycles = PERF_COUNT_HW_CPU_CYCLES;
  std::uint64_t instructions = PERF_COUNT_HW_INSTRUCTIONS;
};

// One hardware event in user mode, of the calling thread and those that it starts later.
class HardwareCounter {
 public:
  // As the kernel lays it out.
  struct Reading {
    std::uint64_t count;
    std::uint64_t enabled_ns;  // for which the threads have run
    std::uint64_t running_ns;  // the part of that in which the event was counted
  };

  HardwareCounter(std::uint32_t type, std::uint64_t event);
  HardwareCounter(const HardwareCounter&) = delete;
  HardwareCounter& operator=(const HardwareCounter&) = delete;
  ~HardwareCounter();

  // No value if it is unavailable.
  [[nodiscard]] std::optional<Reading> read() const;
  [[nodiscard]] std::string source() const;

  // No value unless it counted all the while, which it does not when other events have a turn at
  // its register or a thread is on another kind of core. Counts are never scaled.
  [[nodiscard]] static std::optional<double> between(const std::optional<Reading>& before,
                                                     const std::optional<Reading>& after);

 private:
  int descriptor_;
  int error_;
};

class Clocks {
 public:
  explicit Clocks(const Events& events);

  // Each names the source, or says "none: " and why.
  [[nodiscard]] static std::string ns_source();
  [[nodiscard]] std::string tick_source() const;
  [[nodiscard]] std::string cycle_source() const { return cycles_.source(); }
  [[nodiscard]] std::string instruction_source() const { return instructions_.source(); }

  // Found on first use, which takes a few steps of each clock.
  [[nodiscard]] static const ClockSteps& steps();

  // Costs one reading of the nanosecond clock. The counters' system calls lie outside both clocks.
  template <class Work>
  Cost measure(Work&& work) const {
    const auto cycles_before = cycles_.read();
    const auto instructions_before = instructions_.read();
    const auto ticks_before = ticks();
    const std::int64_t ns_before = ns();
    work();
    Cost cost;
    cost.ns = static_cast<double>(ns() - ns_before);
    cost.ticks = since(ticks_before, ticks());
    const auto instructions_after = instructions_.read();
    const auto cycles_after = cycles_.read();
    cost.instructions = HardwareCounter::between(instructions_before, instructions_after);
    cost.cycles = HardwareCounter::between(cycles_before, cycles_after);
    return cost;
  }

 private:
  using Reading = std::optional<std::uint64_t>;

  static std::optional<double> since(Reading before, Reading after) {
    return before && after ? advance(*before, *after) : std::nullopt;
  }
  static std::int64_t ns() { return read_clock_ns(CLOCK_MONOTONIC); }
  [[nodiscard]] Reading ticks() const;

  bool has_ticks_;
  HardwareCounter cycles_;
  HardwareCounter instructions_;
};

}  // namespace pqbatch::runner
