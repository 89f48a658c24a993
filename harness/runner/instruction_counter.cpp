#include "instruction_counter.h"

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <limits>
#include <string>

#include "block_counter.h"
#include "count_marks.h"

#if defined(__x86_64__)
#define PQBATCH_LANDING_PAD "endbr64"
#elif defined(__aarch64__)
#define PQBATCH_LANDING_PAD "hint 34"  // bti c
#else
#define PQBATCH_LANDING_PAD "nop"
#endif

// A call whose length is known, whatever the compiler and its flags.
asm(".pushsection .text\n"
    ".balign 16\n"
    ".globl pqbatch_empty_run\n"
    ".hidden pqbatch_empty_run\n"
    ".type pqbatch_empty_run, %function\n"
    "pqbatch_empty_run:\n" PQBATCH_LANDING_PAD
    "\n"
    "ret\n"
    ".popsection\n");

extern "C" {
int pqbatch_empty_run(void* state, pqbatch_call* call);

// qemu's plug-in sees these two by their system calls, and callgrind by their names.
[[gnu::noinline]] void start_counting(int tally) { syscall(SYS_getpid, kCountStart, tally); }
[[gnu::noinline]] void finish_counting(int tally) { syscall(SYS_getpid, kCountFinish, tally); }
}

namespace pqbatch::runner {
namespace {

constexpr std::uint64_t kEmptyRunInstructions = 2;
// The first try binds symbols, and an interrupt may add to a hardware count.
constexpr int kOverheadTries = 4;

}  // namespace

InstructionCounter::InstructionCounter(int tally, const Events& events) : tally_(tally) {
  if (tally == kHardware) {
    hardware_.emplace(events.type, events.instructions);
  }
#ifdef __aarch64__
  if (tally == kBlocks && !block_counter::start()) {
    throw NoCounter("the system gives no memory that can be both written and run");
  }
#endif
  // Through a pointer, so that the compiler makes no copy of the measurement for this one callee.
  const volatile Run empty = pqbatch_empty_run;
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  for (int i = 0; i < kOverheadTries; ++i) {
    least = std::min(least, count_with_overhead(empty, nullptr, nullptr).instructions);
  }
  overhead_ = least - kEmptyRunInstructions;
}

InstructionCounter::Counted InstructionCounter::count(Run run, void* state,
                                                      pqbatch_call* call) const {
  Counted counted = count_with_overhead(run, state, call);
  counted.instructions -= std::min(overhead_, counted.instructions);
  return counted;
}

[[gnu::noinline]] InstructionCounter::Counted InstructionCounter::count_with_overhead(
    Run run, void* state, pqbatch_call* call) const {
  int result = 0;
  std::optional<std::uint64_t> instructions;
  if (hardware_) {
    const auto before = hardware_->read();
    result = run(state, call);
    const auto whole = HardwareCounter::between(before, hardware_->read());
    if (before && !whole) {
      throw NoCounter(
          "the counter missed part of a call, as when a profiler shares it or a thread moves to "
          "another kind of core");
    }
    instructions = static_cast<std::uint64_t>(whole.value_or(0));
#ifdef __aarch64__
  } else if (tally_ == kBlocks) {
    const std::uint64_t others_before = block_counter::others();
    const std::uint64_t before = block_counter::own();
    result = run(state, call);
    const std::uint64_t own = block_counter::own() - before;
    if (block_counter::is_counting()) {
      instructions = own + block_counter::others() - others_before;
    }
#endif
  } else {
    start_counting(tally_);
    result = run(state, call);
    finish_counting(tally_);
    instructions = take_tally();
  }
  if (!instructions || *instructions < kEmptyRunInstructions) {
    throw NoCounter("the counter gave no reading");
  }
  return {result, *instructions};
}

std::optional<std::uint64_t> InstructionCounter::take_tally() const {
  struct stat file{};
  fstat(tally_, &file);
  std::string text(file.st_size, '\0');
  const bool taken =
      pread(tally_, text.data(), text.size(), 0) == file.st_size && ftruncate(tally_, 0) == 0;
  const std::string key = "totals: ";
  const std::size_t place = text.rfind(key);
  if (!taken || place == std::string::npos) {
    return std::nullopt;
  }
  return std::stoull(text.substr(place + key.size()));
}

}  // namespace pqbatch::runner
