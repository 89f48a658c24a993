// Runs a batch on an implementation, and holds each item to the reference's result for it alone.
#pragma once

#include <map>
#include <thread>
#include <tuple>

#include "tests/fuzz/state.h"

namespace pqbatch::fuzz {

struct Trial {
  std::size_t operation = 0;
  std::vector<Item> honest;
  std::vector<Item> items;  // the same, after any edits
  Layout layout;
  std::size_t split = 0;  // so many items go first, in a call of their own on the same state
  std::size_t spare = 0;  // room in the state beyond the larger call
  // How many values past its default each knob is turned, wrapping around.
  std::vector<std::size_t> knob_turns;

  bool is_honest(const Item& item) const {
    return std::any_of(honest.begin(), honest.end(),
                       [&](const Item& each) { return each.inputs == item.inputs; });
  }
};

class Judge {
 public:
  Judge(const Target& target, bool announces) : target_(target), announces_(announces) {}

  // On the first `count` items. Aborts if anything is wrong.
  void check(const Subject& subject, const Trial& trial, std::size_t count) {
    const Knobs knobs = turned(subject, trial.knob_turns);
    if (announces_) {
      std::fprintf(stderr, "trying %s\n", describe(subject, trial, knobs, count).c_str());
    }
    const Knobs reference_knobs = like(subject, knobs);
    for (const std::vector<Result>& results : run_on_threads(subject, trial, knobs, count)) {
      for (std::size_t i = 0; i < count; ++i) {
        const std::string fault = compare(subject.operation(trial.operation), results[i],
                                          expected(trial, reference_knobs, trial.items[i]));
        if (!fault.empty()) {
          fail(describe(subject, trial, knobs, count) + "\n  disagrees with the reference: item " +
               std::to_string(i) + ", " + fault);
        }
        if (ignores_edit(trial, reference_knobs, i, results[i])) {
          fail(describe(subject, trial, knobs, count) + "\n  item " + std::to_string(i) +
               " has an edited ciphertext, and the secret of the valid one");
        }
      }
    }
  }

 private:
  static constexpr std::size_t kMostRemembered = 512;

  static Knobs turned(const Subject& subject, const std::vector<std::size_t>& turns) {
    Knobs values = default_knobs(subject);
    for (std::size_t k = 0; k < std::min(values.size(), turns.size()); ++k) {
      const pqbatch_knob& knob = subject.code->knobs[k];
      const std::int64_t steps = values[k] - knob.minimum + static_cast<std::int64_t>(turns[k]);
      values[k] = knob.minimum + steps % (knob.maximum - knob.minimum + 1);
    }
    return values;
  }

  // The reference keeps its defaults, but for knobs that change the output.
  Knobs like(const Subject& subject, const Knobs& knobs) const {
    Knobs values = default_knobs(target_.reference);
    for (std::size_t r = 0; r < values.size(); ++r) {
      const pqbatch_knob& knob = target_.reference.code->knobs[r];
      for (std::size_t k = 0; k < knobs.size(); ++k) {
        if ((knob.flags & PQBATCH_KNOB_CHANGES_OUTPUT) != 0 &&
            std::strcmp(knob.name, subject.code->knobs[k].name) == 0) {
          values[r] = knobs[k];
        }
      }
    }
    return values;
  }

  // Each thread does all the items, with a state of its own.
  std::vector<std::vector<Result>> run_on_threads(const Subject& subject, const Trial& trial,
                                                  const Knobs& knobs, std::size_t count) const {
    std::vector<std::vector<Result>> results(target_.threads);
    const auto run = [&](std::size_t thread) {
      const std::size_t split = trial.split % count;
      State state(subject, trial.operation, knobs, std::max(split, count - split) + trial.spare);
      if (split > 0) {
        state.call(trial.items.data(), split, trial.layout, results[thread]);
      }
      state.call(&trial.items[split], count - split, trial.layout, results[thread]);
    };
    std::vector<std::thread> others;
    for (std::size_t thread = 1; thread < target_.threads; ++thread) {
      others.emplace_back(run, thread);
    }
    run(0);
    for (std::thread& other : others) {
      other.join();
    }
    return results;
  }

  const Result& expected(const Trial& trial, const Knobs& knobs, const Item& item) {
    if (remembered_.size() > kMostRemembered) {
      remembered_.clear();
    }
    const auto [entry, is_new] =
        remembered_.try_emplace({trial.operation, knobs, item.seed, item.inputs});
    if (is_new) {
      entry->second = run_alone(target_.reference, trial.operation, knobs, item);
      check_reference(trial, item, entry->second.status);
    }
    return entry->second;
  }

  // The reference shares its scheme's source with the others, so they could all agree and be wrong.
  void check_reference(const Trial& trial, const Item& item, std::int32_t status) const {
    const Subject& reference = target_.reference;
    const pqbatch_operation& operation = reference.operation(trial.operation);
    const bool verifies =
        reference.code->kind == PQBATCH_KIND_SIGNATURE && operation.output_count == 0;
    const bool is_forgery = verifies && !differs_in_an_unhashed_key(trial, operation, item);
    if (trial.is_honest(item) ? status != PQBATCH_OK : is_forgery && status == PQBATCH_OK) {
      fail(reference.name + " " + operation.name +
           (status == PQBATCH_OK ? " accepts a forgery" : " refuses a valid item"));
    }
  }

  // With an external mu it is the caller who hashes ML-DSA's public key. A small change in t1 then
  // often leaves the high bits alone, and the standard accepts the signature.
  static bool differs_in_an_unhashed_key(const Trial& trial, const pqbatch_operation& operation,
                                         const Item& item) {
    return std::strcmp(operation.name, "verify-mu") == 0 &&
           std::any_of(trial.honest.begin(), trial.honest.end(), [&](const Item& each) {
             return std::equal(each.inputs.begin() + 1, each.inputs.end(), item.inputs.begin() + 1);
           });
  }

  // Likewise, all could compare too little of a ciphertext with its re-encryption.
  bool ignores_edit(const Trial& trial, const Knobs& knobs, std::size_t i, const Result& got) {
    const pqbatch_operation& operation = target_.reference.operation(trial.operation);
    const bool decapsulates =
        operation.input_count == 2 && std::strcmp(operation.inputs[1].name, "ct") == 0;
    return decapsulates && got.status == PQBATCH_OK &&
           as_read(trial.items[i].inputs[1]) != as_read(trial.honest[i].inputs[1]) &&
           trial.items[i].inputs[0] == trial.honest[i].inputs[0] &&
           got.outputs == expected(trial, knobs, trial.honest[i]).outputs;
  }

  // X25519 ignores the top bit of a point, which ends the hybrid's ciphertext.
  Bytes as_read(Bytes ct) const {
    if (std::strcmp(target_.reference.code->primitive, "x25519mlkem768") == 0) {
      ct.back() &= 0x7F;
    }
    return ct;
  }

  static std::string compare(const pqbatch_operation& operation, const Result& got,
                             const Result& wanted) {
    if (got.status != wanted.status) {
      return "status" + both(got.status, wanted.status);
    }
    for (std::size_t f = 0; wanted.status == PQBATCH_OK && f < operation.output_count; ++f) {
      const Bytes& ours = got.outputs[f];
      if (ours != wanted.outputs[f]) {
        const auto [a, b] = std::mismatch(ours.begin(), ours.end(), wanted.outputs[f].begin());
        return operation.outputs[f].name + (" byte " + std::to_string(a - ours.begin())) +
               both(*a, *b);
      }
    }
    return "";
  }

  static std::string both(int got, int wanted) {
    return ": got " + std::to_string(got) + ", expected " + std::to_string(wanted);
  }

  static std::string describe(const Subject& subject, const Trial& trial, const Knobs& knobs,
                              std::size_t count) {
    std::string text = subject.name + " " + subject.operation(trial.operation).name;
    for (std::size_t k = 0; k < knobs.size(); ++k) {
      text += std::string(" ") + subject.code->knobs[k].name + "=" + std::to_string(knobs[k]);
    }
    const std::size_t split = trial.split % count;
    text += ", batch " + (split > 0 ? std::to_string(split) + " then " : "");
    text += std::to_string(count - split) + (trial.layout.gaps ? ", odd strides" : ", packed");
    text += ", offset " + std::to_string(trial.layout.offset);
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t f = 0; f < trial.items[i].inputs.size(); ++f) {
        if (trial.items[i].inputs[f] != trial.honest[i].inputs[f]) {
          text += std::string(", edited ") + subject.operation(trial.operation).inputs[f].name +
                  "[" + std::to_string(i) + "]";
        }
      }
    }
    return text;
  }

  const Target& target_;
  bool announces_;
  std::map<std::tuple<std::size_t, Knobs, std::uint64_t, std::vector<Bytes>>, Result> remembered_;
};

}  // namespace pqbatch::fuzz
