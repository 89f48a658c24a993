#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <vector>

#include "channel.h"
#include "clocks.h"
#include "interruptions.h"
#include "plugins.h"
#include "seeded_stream.h"
#include "threads.h"
#include "workload.h"

namespace pqbatch::runner {

// Thrown when a timed call's result differs from the workload's. `report` holds: deck, item of the
// deck, item of the batch, status, and then each output's bytes, for Python to explain.
struct WrongOutput : std::exception {
  Message report;
};

struct Lap {
  Cost cost;  // less the time that was lost
  Interruption interruption;
  double device_ns;  // what the plug-in reported; 0 if it has no device
};

// One implementation, operation, batch size and thread count, ready to be timed.
//
// Calls are made in laps. Each call of a lap writes rows of its own, so that the clock is read only
// around the lap and yet every output is compared afterwards.
class TimedCase {
 public:
  // Reads: a Selection, the batch size, and each thread's share of the batch.
  TimedCase(Message& request, Workload& workload);

  [[nodiscard]] const std::string& setup() const { return instances_.front().setup(); }
  [[nodiscard]] std::size_t threads() const { return shares_.size(); }
  [[nodiscard]] std::size_t max_calls_per_lap() const;

  // Makes the next call start at this position of the workload.
  void seek(std::size_t position);

  // What a member of the team does when a lap asks for one call.
  void run_share(std::size_t member);

  // Times `calls` calls, and then checks them. `team` must have run_share as its job.
  Lap lap(std::size_t calls, Team& team, const Clocks& clocks);

  // Makes one call, checks it, and returns its instructions. Only for a case of one thread.
  std::uint64_t count(const InstructionCounter& counter);

  // Has `watcher` make one call, and checks it. Only for a case of one thread.
  using Call = std::function<void()>;
  void watch(const std::function<void(const Call&)>& watcher);

 private:
  // One thread's part of one call. Threads write here, hence a cache line each.
  struct alignas(64) Part {
    std::vector<pqbatch_column> columns;
    SeededSource random;
    pqbatch_call call{};
    const Instance* instance = nullptr;
  };
  struct Origin {
    std::size_t deck;
    std::size_t first_item;
  };

  void reserve(std::size_t calls);
  void prepare(std::size_t call);
  void verify(std::size_t call) const;

  Selection selection_;
  Workload& workload_;
  std::size_t batch_;
  std::vector<std::size_t> shares_;

  std::deque<Instance> instances_;
  std::vector<Part> parts_;  // by call, then by thread
  std::vector<Origin> origins_;
  std::vector<SeededStream> streams_;
  std::size_t next_deck_ = 0;
  std::size_t next_item_ = 0;
  std::size_t current_call_ = 0;
  bool has_device_ = false;  // known after its first call, which is then not timed
};

}  // namespace pqbatch::runner
