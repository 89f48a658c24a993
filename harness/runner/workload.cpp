#include "workload.h"

#include <algorithm>

namespace pqbatch::runner {
namespace {

// The outputs of the calls between two readings of the clock, which are compared after it stops.
constexpr std::size_t kLapBytes = 128 << 10;
// What a row costs besides its outputs: its status, its stream and, at batch 1, a call.
constexpr std::size_t kRowOverheadBytes = 128;

}  // namespace

Rows::Rows(Message& request, std::size_t count) {
  const std::string distinct = request.take_bytes();
  capacity = request.take_size();
  const auto distinct_lengths = request.take_array<std::size_t>();
  const bool shared = request.take_size() != 0;
  stride = shared ? 0 : capacity;

  bytes = FencedBuffer(shared ? capacity : count * capacity);
  for (std::size_t done = 0; done < bytes.size();) {
    done += distinct.copy(reinterpret_cast<char*>(bytes.data()) + done, bytes.size() - done);
  }
  bytes.make_read_only();
  for (std::size_t row = 0; row < count && !distinct_lengths.empty(); ++row) {
    lengths.push_back(distinct_lengths[row % distinct_lengths.size()]);
  }
}

pqbatch_column Rows::from(std::size_t first) {
  return {bytes.data() + first * stride, stride, capacity,
          lengths.empty() ? nullptr : lengths.data() + first};
}

Deck::Deck(Message& request, std::size_t max_batch)
    : seeds(request.take_array<std::uint64_t>()), statuses(request.take_array<std::int32_t>()) {
  const std::size_t input_count = request.take_size();
  const std::size_t output_count = request.take_size();
  for (std::size_t i = 0; i < input_count; ++i) {
    inputs.emplace_back(request, size() + max_batch - 1);
  }
  for (std::size_t i = 0; i < output_count; ++i) {
    expected.emplace_back(request, size());
  }
}

Workload::Workload(Message& request) {
  const std::size_t max_batch = request.take_size();
  while (!request.exhausted()) {
    decks.emplace_back(request, max_batch);
  }
  const std::vector<Rows>& fields = decks.at(0).expected;
  std::size_t row_bytes = kRowOverheadBytes;
  for (const Rows& field : fields) {
    row_bytes += field.capacity;
  }
  lap_rows = kLapBytes / row_bytes;
  const std::size_t rows = std::max(max_batch, lap_rows);
  for (const Rows& field : fields) {
    outputs.emplace_back(rows * field.capacity);
    output_lengths.emplace_back(field.lengths.empty() ? 0 : rows);
  }
  statuses.resize(rows);
}

}  // namespace pqbatch::runner
