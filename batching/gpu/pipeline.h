// Takes a batch through the card in chunks. Each chunk in flight has a stream and pinned buffers of
// its own, so packing, copies and kernels of different chunks overlap. Host code.
#pragma once

#include <deque>
#include <vector>

#include "batching/gpu/runtime.h"

namespace pqbatch::gpu {

// Bytes for each item.
struct Footprint {
  std::size_t input;
  std::size_t output;
  std::size_t scratch;
};

// Items `first` to `first + count - 1` of the batch.
struct Range {
  std::size_t first;
  std::size_t count;
};

// A chunk as its kernels see it. Scratch and output start with any contents.
struct Chunk {
  unsigned count;
  std::uint8_t* input;
  std::uint8_t* output;
  std::uint8_t* scratch;
  cudaStream_t stream;
};

// Its functions are called by the thread that runs the pipeline, with chunks in order.
class Job {
 public:
  virtual ~Job() = default;

  // Input that an item has beyond its footprint, such as a message.
  virtual std::size_t extra_bytes(std::size_t /*item*/) const { return 0; }
  // Fills all of the chunk's input, in any layout.
  virtual void pack(Range items, std::uint8_t* input) = 0;
  virtual void launch(const Chunk& chunk) = 0;
  virtual void unpack(Range items, const std::uint8_t* output) = 0;
};

// Items for a chunk whose main kernel has this many threads for each: enough to fill the card
// several times over, and few enough that the first copy in and the last copy out are short.
std::size_t items_to_fill_card(std::size_t threads_per_item);

class Pipeline {
 public:
  // Chunks have `wanted_items`, or fewer if memory is short or no batch is that large.
  Pipeline(Footprint footprint, std::size_t max_items, std::size_t wanted_items);

  // Returns when all is unpacked, with the nanoseconds in which any chunk's kernels were running.
  std::uint64_t run(Job& job, std::size_t count);

  std::size_t chunk_items() const { return chunk_items_; }
  std::string description() const;

 private:
  struct Slot {
    Buffer host_input{Buffer::Place::kPinnedHost};
    Buffer host_output{Buffer::Place::kPinnedHost};
    Buffer input{Buffer::Place::kDevice};
    Buffer output{Buffer::Place::kDevice};
    Buffer scratch{Buffer::Place::kDevice};
    Event started = make_event();
    Event finished = make_event();
    Stream stream = make_stream();  // last, so that it drains before the rest is released
    Range items{};
  };

  using Interval = std::pair<float, float>;  // milliseconds after origin_

  Range submit(Job& job, Slot& slot, Range remaining) const;
  Interval retire(Job& job, const Slot& slot) const;

  Footprint footprint_;
  std::size_t chunk_items_;
  std::size_t most_extra_bytes_;  // in a chunk, unless one item has more
  Event origin_ = make_event();
  std::deque<Slot> slots_;
};

}  // namespace pqbatch::gpu
