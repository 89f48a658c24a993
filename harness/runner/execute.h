#pragma once

#include <vector>

#include "channel.h"
#include "fenced_buffer.h"
#include "plugins.h"
#include "seeded_stream.h"

namespace pqbatch::runner {

// One untimed call on memory that Python laid out, guards and poison included.
struct LaidOutCall {
  // Reads: a Selection; count; statuses; one seed per item, or none to have each draw sent to
  // Python; and for each input and then each output: image, offset, stride, capacity, lengths.
  LaidOutCall(const Channel& channel, Message& request);
  LaidOutCall(const LaidOutCall&) = delete;
  LaidOutCall& operator=(const LaidOutCall&) = delete;
  ~LaidOutCall() = default;

  // Appends all of that memory, for Python to judge: statuses; and for each column: image, lengths.
  void report(Message& reply) const;

  struct ColumnMemory {
    FencedBuffer image;
    std::vector<std::size_t> lengths;
  };

  Selection selection;
  std::vector<std::int32_t> statuses;
  std::vector<ColumnMemory> memory;
  std::vector<pqbatch_column> columns;
  pqbatch_call call{};

 private:
  const Channel* python_;
  std::vector<SeededStream> streams_;
  SeededSource seeded_;
};

// Request: a LaidOutCall. Reply: its report.
void execute(const Channel& channel, Message& request, Message& reply);

// The same, but each item gets a call of its own. The items must have seeds.
void execute_each(const Channel& channel, Message& request, Message& reply);

}  // namespace pqbatch::runner
