// libFuzzer's entry. An input is a recipe: an operation, a batch of valid items, and edits of them.
#include <memory>

#include "tests/fuzz/editor.h"
#include "tests/fuzz/honest_items.h"
#include "tests/fuzz/judge.h"

namespace pqbatch::fuzz {
namespace {

class Fuzzer {
 public:
  Fuzzer(int count, char** arguments)
      : target_(count, arguments),
        honest_(target_.maker),
        editor_(target_.modulus),
        judge_(target_, target_.replay) {}

  // One sanitized implementation gives the coverage. All the release builds together cost less.
  void run(Choices choices) {
    const auto operation = target_.operations[choices.below(target_.operations.size())];
    const std::size_t chosen = choices.below(target_.sanitized.size());
    const Trial trial = read_trial(choices, operation);
    if (operation.costly && trial.is_honest(trial.items[0])) {
      return;  // seconds of work, which the sweep does
    }
    for (std::size_t s = 0; s < target_.sanitized.size(); ++s) {
      // A replay may have other implementations than the run that found the input.
      if (s == chosen || target_.replay) {
        check(target_.sanitized[s], trial);
      }
    }
    for (const Subject& subject : target_.release) {
      check(subject, trial);
    }
  }

 private:
  static constexpr std::size_t kMostItems = 40;  // over two groups of the widest lanes
  static constexpr std::size_t kMostKnobs = 3;
  static constexpr std::size_t kMostEdits = 12;

  Trial read_trial(Choices& choices, Target::Operation operation) {
    const std::size_t wanted = 1 + choices.below(kMostItems);
    const std::size_t count = operation.costly ? 1 : wanted;
    Trial trial;
    trial.operation = operation.index;
    trial.items = trial.honest = honest_.batch(operation.index, count);
    trial.layout = {choices.below(64), choices.flag()};
    trial.split = choices.flag() ? choices.below(count) : 0;
    trial.spare = choices.flag() ? choices.below(kMostItems) : 0;
    for (std::size_t k = 0; k < kMostKnobs; ++k) {
      trial.knob_turns.push_back(choices.below(6));
    }
    // Staying with an item lets edits build on each other, as both halves of an element of Fp2
    // must.
    std::size_t victim = 0;
    for (std::size_t edits = choices.below(kMostEdits + 1); edits > 0; --edits) {
      victim = choices.flag() ? victim : choices.place(count, 4);
      editor_.edit(choices, target_.reference.operation(operation.index), trial.items, victim);
    }
    return trial;
  }

  // Past a few groups of lanes, independent items add only time.
  void check(const Subject& subject, const Trial& trial) {
    const bool independent =
        (subject.operation(trial.operation).flags & PQBATCH_OPERATION_SHARES_WORK) == 0;
    const std::size_t most = independent ? 2 * subject.code->lanes + 2 : kMostItems;
    judge_.check(subject, trial, std::min(trial.items.size(), most));
  }

  Target target_;
  HonestItems honest_;
  Editor editor_;
  Judge judge_;
};

std::unique_ptr<Fuzzer> fuzzer;

}  // namespace
}  // namespace pqbatch::fuzz

// The plug-ins are loaded here, before libFuzzer counts their edges.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  pqbatch::fuzz::fuzzer = std::make_unique<pqbatch::fuzz::Fuzzer>(*count, *arguments);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  pqbatch::fuzz::fuzzer->run(pqbatch::fuzz::Choices({data, data + size}));
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

// Every other recipe is new. Constant-time code has the same edges for all values, so coverage
// alone would keep the search near its first inputs.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  if (seed % 2 == 0) {
    return LLVMFuzzerMutate(data, size, most);
  }
  pqbatch::runner::SeededStream(seed).fill(data, most);
  return most;
}
