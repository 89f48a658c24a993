#pragma once

#include <optional>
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

  // Has the call start one item later.
  void advance();

  // Moves each column into an earlier call's memory for it, where that has the same size.
  void move_into(std::vector<ColumnMemory>& earlier);

  Selection selection;
  std::vector<std::int32_t> statuses;
  std::vector<ColumnMemory> memory;
  std::vector<pqbatch_column> columns;
  pqbatch_call call{};

 private:
  static void draw(void* source, std::size_t item, std::uint8_t* out, std::size_t length);

  const Channel& python_;
  std::vector<SeededStream> streams_;
  std::size_t first_item_ = 0;
};

// Request: a LaidOutCall. Reply: its report.
void execute(const Channel& channel, Message& request, Message& reply);

// The same, but each item gets a call of its own.
void execute_each(const Channel& channel, Message& request, Message& reply);

// Calls of one operation and size on one state, which show what it keeps from call to call.
class Series {
 public:
  enum class Step : std::uint8_t {
    kFirst,
    kInPlace,  // at the addresses of the call before
    kMoved,    // at others, while those of the call before are inaccessible
  };

  // As the function `execute`.
  void execute(Step step, const Channel& channel, Message& request, Message& reply);

 private:
  std::optional<Selection> selection_;
  std::optional<Instance> instance_;
  std::vector<LaidOutCall::ColumnMemory> memory_;
};

}  // namespace pqbatch::runner
