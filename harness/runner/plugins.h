// Loads plug-ins, describes them, and sets up one of their operations for use.
#pragma once

#include <pqbatch/plugin.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "channel.h"
#include "instruction_counter.h"

namespace pqbatch::runner {

// A file that cannot serve as a plug-in.
struct NotAPlugin : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// An implementation that says it cannot run here.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Appends all descriptors of the plug-in at `path`, each list behind its length.
void describe(const std::string& path, Message& reply);

// One operation with its knobs set, read from a request as: path, implementation's index,
// operation's index, knob values.
struct Selection {
  explicit Selection(Message& request);

  pqbatch_implementation implementation{};
  pqbatch_operation operation{};
  const pqbatch_operation* original = nullptr;  // the plug-in's own descriptor
  std::vector<std::int64_t> knobs;
};

// A state of the plug-in, from create to destroy. The selection must outlive it.
class Instance {
 public:
  Instance(const Selection& selection, std::size_t max_count);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  // What the plug-in said that it chose.
  [[nodiscard]] const std::string& setup() const { return setup_; }

  // Each throws if the plug-in reports failure.
  void load(pqbatch_call& call) const { invoke(selection_.operation.load, "load", call); }
  void run(pqbatch_call& call) const { invoke(selection_.operation.run, "run", call); }
  void store(pqbatch_call& call) const { invoke(selection_.operation.store, "store", call); }
  // Is `run`, and returns the instructions that it took.
  std::uint64_t count(pqbatch_call& call, const InstructionCounter& counter) const;

 private:
  void invoke(int (*callback)(void*, pqbatch_call*), const char* name, pqbatch_call& call) const {
    require_ok(callback != nullptr ? callback(state_, &call) : PQBATCH_OK, name);
  }
  static void require_ok(int result, const char* name) {
    if (result != PQBATCH_OK) {
      fail(result, name);
    }
  }
  // Out of line, so that its strings do not count towards a plug-in's stack.
  [[noreturn]] static void fail(int result, const char* name);

  const Selection& selection_;
  void* state_ = nullptr;
  std::string setup_;
};

}  // namespace pqbatch::runner
