// The clocks and counters of this machine, found by trying them.
#pragma once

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

// One hardware event in user mode, of the calling thread and those that it starts later.
class HardwareCounter {
 public:
  explicit HardwareCounter(std::uint64_t event);
  HardwareCounter(const HardwareCounter&) = delete;
  HardwareCounter& operator=(const HardwareCounter&) = delete;
  ~HardwareCounter();

  // No value if it is unavailable or has lost its hardware register. Counts are never scaled.
  [[nodiscard]] std::optional<std::uint64_t> read() const;
  [[nodiscard]] std::string source() const;

 private:
  int descriptor_;
  int error_;
};

class Clocks {
 public:
  Clocks();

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
    cost.instructions = since(instructions_before, instructions_.read());
    cost.cycles = since(cycles_before, cycles_.read());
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
