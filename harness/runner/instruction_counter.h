// Counts the instructions of one call of a plug-in, and none of the runner's around it.
#pragma once

#include <pqbatch/plugin.h>

#include <cstdint>
#include <optional>
#include <stdexcept>

#include "clocks.h"

namespace pqbatch::runner {

// The fault of the machine or the tool, and not of the plug-in being counted.
struct NoCounter : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class InstructionCounter {
 public:
  using Run = int (*)(void*, pqbatch_call*);
  struct Counted {
    int result;
    std::uint64_t instructions;  // from the first of `run` to its return, in all threads
  };

  // `tally` is the descriptor of a file to which the tool that this process runs under adds a line
  // "totals: N" for each marked stretch: qemu with qemu_counter.cpp, or callgrind. It may also be
  // one of the two constants. Throws NoCounter if nothing counts.
  static constexpr int kHardware = -1;
  static constexpr int kBlocks = -2;  // block_counter.h
  InstructionCounter(int tally, const Events& events);

  Counted count(Run run, void* state, pqbatch_call* call) const;

 private:
  Counted count_with_overhead(Run run, void* state, pqbatch_call* call) const;
  [[nodiscard]] std::optional<std::uint64_t> take_tally() const;

  int tally_;
  std::optional<HardwareCounter> hardware_;
  std::uint64_t overhead_ = 0;
};

}  // namespace pqbatch::runner
