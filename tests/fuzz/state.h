// Calls an operation through the plug-in ABI, on guarded memory.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "tests/fuzz/guarded_column.h"
#include "tests/fuzz/target.h"

namespace pqbatch::fuzz {

struct Item {
  std::vector<Bytes> inputs;
  std::uint64_t seed = 0;  // of its randomness
};

struct Result {
  std::int32_t status = 0;
  std::vector<Bytes> outputs;
};

using Knobs = std::vector<std::int64_t>;

inline Knobs default_knobs(const Subject& subject) {
  Knobs values;
  for (std::size_t k = 0; k < subject.code->knob_count; ++k) {
    values.push_back(subject.code->knobs[k].default_value);
  }
  return values;
}

// A state of the plug-in, from create to destroy.
class State {
 public:
  State(const Subject& subject, std::size_t operation, Knobs knobs, std::size_t max_count)
      : subject_(subject), operation_(subject.operation(operation)), knobs_(std::move(knobs)) {
    char reason[256] = "";
    const pqbatch_setup setup{sizeof setup,  &operation_, max_count,
                              knobs_.data(), reason,      sizeof reason};
    if (subject.code->create != nullptr && subject.code->create(&setup, &state_) != PQBATCH_OK) {
      blame(std::string("cannot create its state: ") + reason);
    }
  }

  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    if (subject_.code->destroy != nullptr) {
      subject_.code->destroy(state_);
    }
  }

  // One call, whose results are appended.
  void call(const Item* items, std::size_t count, Layout layout, std::vector<Result>& results) {
    std::deque<GuardedColumn> memory = lay_out(items, count, layout);
    std::vector<pqbatch_column> columns;
    for (GuardedColumn& column : memory) {
      column.guard();
      columns.push_back(column.column());
    }
    std::vector<std::int32_t> statuses(count, kUnset);
    std::vector<std::uint64_t> seeds(count);
    std::transform(items, items + count, seeds.begin(), [](const Item& item) { return item.seed; });

    pqbatch_call call{};
    call.struct_size = sizeof call;
    call.count = count;
    call.inputs = columns.data();
    call.outputs = columns.data() + operation_.input_count;
    call.status = statuses.data();
    call.knobs = knobs_.data();
    call.random = draw;
    call.random_source = &seeds;
    for (const auto step : {operation_.load, operation_.run, operation_.store}) {
      if (step != nullptr && step(state_, &call) != PQBATCH_OK) {
        blame("failed");
      }
    }

    for (std::size_t f = 0; f < memory.size(); ++f) {
      if (!memory[f].release(is_output(f))) {
        blame((is_output(f) ? "wrote outside its output " : "wrote in or beside its input ") +
              std::string(field(f).name));
      }
    }
    for (std::size_t item = 0; item < count; ++item) {
      Result& result = results.emplace_back(Result{statuses[item], {}});
      for (std::size_t f = operation_.input_count; f < memory.size(); ++f) {
        result.outputs.push_back(memory[f].get(item));
      }
    }
  }

 private:
  static constexpr std::int32_t kUnset = -1;

  // Fields are numbered through the inputs and then the outputs.
  bool is_output(std::size_t f) const { return f >= operation_.input_count; }
  const pqbatch_field& field(std::size_t f) const {
    return is_output(f) ? operation_.outputs[f - operation_.input_count] : operation_.inputs[f];
  }

  std::deque<GuardedColumn> lay_out(const Item* items, std::size_t count, Layout layout) const {
    std::deque<GuardedColumn> memory;
    for (std::size_t f = 0; f < operation_.input_count + operation_.output_count; ++f) {
      std::vector<std::size_t> lengths(count);
      for (std::size_t item = 0; item < count; ++item) {
        lengths[item] = is_output(f) ? field(f).size : items[item].inputs[f].size();
      }
      GuardedColumn& column = memory.emplace_back(field(f), lengths, layout);
      for (std::size_t item = 0; !is_output(f) && item < count; ++item) {
        column.set(item, items[item].inputs[f]);
      }
      layout.offset *= 3;  // columns differ, and odd stays odd
    }
    return memory;
  }

  // Like NIST's generator it rekeys after each request, so a request that is split shows.
  static void draw(void* source, std::size_t item, std::uint8_t* out, std::size_t length) {
    std::uint64_t& seed = static_cast<std::vector<std::uint64_t>*>(source)->at(item);
    runner::SeededStream stream(seed);
    stream.fill(out, length);
    stream.fill(reinterpret_cast<std::uint8_t*>(&seed), sizeof seed);
  }

  [[noreturn]] void blame(const std::string& what) const {
    fail(subject_.name + " " + operation_.name + " " + what);
  }

  const Subject& subject_;
  const pqbatch_operation& operation_;
  Knobs knobs_;
  void* state_ = nullptr;
};

// The result of one item in a call of its own.
inline Result run_alone(const Subject& subject, std::size_t operation, const Knobs& knobs,
                        const Item& item) {
  std::vector<Result> results;
  State(subject, operation, knobs, 1).call(&item, 1, {}, results);
  return results.front();
}

}  // namespace pqbatch::fuzz
