// The inputs that rivals are timed on, with the outputs that they must give.
#pragma once

#include <pqbatch/plugin.h>

#include <cstdint>
#include <vector>

#include "channel.h"
#include "fenced_buffer.h"

namespace pqbatch::runner {

// One field of a deck's items, back to back and read-only.
struct Rows {
  // Reads: the distinct rows, capacity, lengths, whether it is shared. Repeats the rows until there
  // are `count`, unless it is shared.
  Rows(Message& request, std::size_t count);

  // A column that starts at row `first`.
  [[nodiscard]] pqbatch_column from(std::size_t first);

  FencedBuffer bytes{0};
  std::size_t capacity;
  std::size_t stride;
  std::vector<std::size_t> lengths;  // empty for a field of fixed size
};

// Distinct items in a circle: a call may start at any of them and take up to `max_batch`. A deck
// has one value of each shared field, so keys rotate by changing deck.
struct Deck {
  // Reads: seeds, statuses, the numbers of inputs and outputs, and the Rows of each.
  Deck(Message& request, std::size_t max_batch);

  [[nodiscard]] std::size_t size() const { return seeds.size(); }

  std::vector<std::uint64_t> seeds;    // of each item's randomness
  std::vector<std::int32_t> statuses;  // all PQBATCH_OK where it is timed
  std::vector<Rows> inputs;
  std::vector<Rows> expected;
};

// Rivals share one, so they read and write the very same addresses.
struct Workload {
  // Reads: the largest batch, then decks until the request ends.
  explicit Workload(Message& request);

  // Items whose outputs fit well within a core's L2 cache. There is room for these, or for a batch.
  std::size_t lap_rows;
  std::vector<Deck> decks;
  std::vector<FencedBuffer> outputs;
  std::vector<std::vector<std::size_t>> output_lengths;
  std::vector<std::int32_t> statuses;
};

}  // namespace pqbatch::runner
