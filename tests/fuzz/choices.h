// Reads decisions from a string of bytes: libFuzzer's input, or seeded ones in the sweep.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "harness/runner/seeded_stream.h"

namespace pqbatch::fuzz {

using Bytes = std::vector<std::uint8_t>;

inline Bytes seeded_bytes(std::uint64_t seed, std::size_t length) {
  Bytes bytes(length);
  runner::SeededStream(seed).fill(bytes.data(), length);
  return bytes;
}

// Past its end, the string reads as zeros.
class Choices {
 public:
  explicit Choices(Bytes bytes) : bytes_(std::move(bytes)) {}

  bool exhausted() const { return next_ >= bytes_.size(); }
  std::uint8_t byte() { return exhausted() ? 0 : bytes_[next_++]; }
  bool flag() { return (byte() & 1) != 0; }

  // In [0, bound), for bound >= 1.
  std::size_t below(std::size_t bound) {
    std::size_t value = byte();
    for (std::size_t reach = 256; reach < bound; reach *= 256) {
      value = 256 * value + byte();
    }
    return value % bound;
  }

  // In [0, bound), and half of the time within `near` of an end.
  std::size_t place(std::size_t bound, std::size_t near) {
    const std::size_t where = below(4);
    const std::size_t distance = below(where < 2 ? std::min(bound, near) : bound);
    return where % 2 == 0 ? distance : bound - 1 - distance;
  }

 private:
  Bytes bytes_;
  std::size_t next_ = 0;
};

}  // namespace pqbatch::fuzz
