// Takes each operation of each sanitized implementation through a fixed list of trials.
#include "tests/fuzz/editor.h"
#include "tests/fuzz/honest_items.h"
#include "tests/fuzz/judge.h"

namespace pqbatch::fuzz {
namespace {

class Sweep {
 public:
  explicit Sweep(const Target& target)
      : target_(target), honest_(target.maker), editor_(target.modulus), judge_(target, true) {}

  void run() {
    for (const Target::Operation& operation : target_.operations) {
      for (const Subject& subject : target_.sanitized) {
        if (operation.costly) {
          try_sparingly(subject, operation.index);
        } else {
          try_edges(subject, operation.index);
        }
      }
    }
  }

 private:
  static constexpr std::int64_t kMostKnobValues = 3;

  // Partial, full and several groups of lanes, and then each setting of the knobs. Threads ask only
  // for every path to be run.
  void try_edges(const Subject& subject, std::size_t operation) {
    const std::size_t lanes = subject.code->lanes;
    const bool timed = (subject.operation(operation).flags & PQBATCH_OPERATION_UNTIMED) == 0;
    if (timed && target_.threads == 1) {
      check(subject, batch(operation, 1, {0, true}));
      check(subject, batch(operation, lanes, {7, false}));
      Trial twice = spoiled(batch(operation, 3 * lanes, {61, true}));
      twice.split = 2 * lanes - 1;
      check(subject, twice);
    }
    Trial trial = spoiled(batch(operation, lanes + 1, {1, true}));
    trial.knob_turns.resize(subject.code->knob_count);
    do {
      check(subject, trial);
    } while (timed && turn_knobs(subject, trial.knob_turns));
  }

  // One item, or two where they may share something.
  void try_sparingly(const Subject& subject, std::size_t operation) {
    const pqbatch_operation& described = subject.operation(operation);
    const bool shares =
        described.input_count == 0 || (described.inputs[0].flags & PQBATCH_FIELD_SHARED) != 0;
    Trial trial = batch(operation, shares ? 2 : 1, {1, true});
    // One thread has the defaults, and several have every knob turned once.
    trial.knob_turns.assign(subject.code->knob_count, target_.threads > 1 ? 1 : 0);
    check(subject, trial);
  }

  // Counts through all settings, and returns false after the last.
  static bool turn_knobs(const Subject& subject, std::vector<std::size_t>& turns) {
    for (std::size_t k = 0; k < turns.size(); ++k) {
      const pqbatch_knob& knob = subject.code->knobs[k];
      const std::int64_t values = std::min(knob.maximum - knob.minimum + 1, kMostKnobValues);
      if (++turns[k] < static_cast<std::size_t>(values)) {
        return true;
      }
      turns[k] = 0;
    }
    return false;
  }

  Trial batch(std::size_t operation, std::size_t count, Layout layout) {
    Trial trial;
    trial.operation = operation;
    trial.items = trial.honest = honest_.batch(operation, count);
    trial.layout = layout;
    return trial;
  }

  // Edits every third item, from the second. Its seed is its place, so that implementations of
  // different widths meet the same items and the reference has fewer to do.
  Trial spoiled(Trial trial) const {
    for (std::size_t i = 1; i < trial.items.size(); i += 3) {
      Choices choices(seeded_bytes(i + 64 * trial.operation, 128));
      editor_.edit(choices, target_.reference.operation(trial.operation), trial.items, i);
    }
    return trial;
  }

  void check(const Subject& subject, const Trial& trial) {
    judge_.check(subject, trial, trial.items.size());
  }

  const Target& target_;
  HonestItems honest_;
  Editor editor_;
  Judge judge_;
};

}  // namespace
}  // namespace pqbatch::fuzz

int main(int count, char** arguments) {
  using namespace pqbatch::fuzz;
  try {
    const Target target(count, arguments);
    Sweep(target).run();
  } catch (const std::exception& error) {
    fail(error.what());
  }
}
