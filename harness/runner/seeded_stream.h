#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>

namespace pqbatch::runner {

// The randomness of one item while it is timed: SplitMix64, about a nanosecond per word and in no
// way secure. The bytes do not depend on how requests are split.
class SeededStream {
 public:
  explicit SeededStream(std::uint64_t seed = 0) : seed_(seed) {}

  void fill(std::uint8_t* out, std::size_t length) {
    while (length > 0) {
      const std::uint64_t bits = word(position_ / kWord);
      const std::size_t offset = position_ % kWord;
      const std::size_t taken = std::min(length, kWord - offset);
      if (taken == kWord) {
        std::memcpy(out, &bits, kWord);  // one store, where a variable length is a call
      } else {
        std::memcpy(out, reinterpret_cast<const std::uint8_t*>(&bits) + offset, taken);
      }
      out += taken;
      length -= taken;
      position_ += taken;
    }
  }

 private:
  static constexpr std::size_t kWord = sizeof(std::uint64_t);

  [[nodiscard]] std::uint64_t word(std::uint64_t index) const {
    std::uint64_t z = seed_ + (index + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t seed_;
  std::uint64_t position_ = 0;
};

// The streams of one call, as the ABI's random_source.
struct SeededSource {
  SeededStream* streams = nullptr;
  std::size_t count = 0;

  static void draw(void* source, std::size_t item, std::uint8_t* out, std::size_t length) {
    const auto& self = *static_cast<SeededSource*>(source);
    if (item >= self.count) {
      throw std::runtime_error("it drew randomness for an item beyond the batch");
    }
    self.streams[item].fill(out, length);
  }
};

}  // namespace pqbatch::runner
