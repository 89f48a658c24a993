// SHA-3 and SHAKE (FIPS 202) of several messages of one length, side by side.
#pragma once

#include "batching/keccak.h"
#include "batching/rows.h"
#include "batching/vector.h"
#include "batching/wipe.h"

namespace pqbatch {

struct SpongeMode {
  std::size_t rate;     // bytes per block, a multiple of 8
  std::uint8_t suffix;  // the domain bits and the first bit of the padding
};

constexpr SpongeMode kShake128{168, 0x1F};
constexpr SpongeMode kShake256{136, 0x1F};
constexpr SpongeMode kSha3_256{136, 0x06};
constexpr SpongeMode kSha3_512{72, 0x06};

// Call absorb any number of times, finish once, then squeeze any number of times.
// Touches exactly the bytes named, at any alignment. Time depends on the lengths alone.
template <class Isa, std::size_t Lanes>
class Sponge {
 public:
  using In = LanePointers<const std::uint8_t, Lanes>;
  using Out = LanePointers<std::uint8_t, Lanes>;

  explicit Sponge(SpongeMode mode) : mode_(mode) {}
  Sponge(const Sponge&) = delete;
  Sponge& operator=(const Sponge&) = delete;
  ~Sponge() { wipe(state_); }

  void absorb(const In& in, std::size_t length) {
    for (std::size_t done = 0; done < length;) {
      done += absorb_some(in, done, room_for(length - done));
      if (position_ == mode_.rate) {
        next_block();
      }
    }
  }

  void finish() {
    state_.words[position_ / 8] ^= std::uint64_t{mode_.suffix} << (8 * (position_ % 8));
    state_.words[mode_.rate / 8 - 1] ^= std::uint64_t{1} << 63;
    position_ = mode_.rate;
  }

  void squeeze(const Out& out, std::size_t length) {
    for (std::size_t done = 0; done < length;) {
      if (position_ == mode_.rate) {
        next_block();
      }
      done += squeeze_some(out, done, room_for(length - done));
    }
  }

 private:
  using Word = typename keccak::State<Lanes>::Word;
  static constexpr std::size_t kTileBytes = 8 * Lanes;

  void next_block() {
    keccak::permute<Isa>(state_);
    position_ = 0;
  }

  std::size_t room_for(std::size_t length) const {
    return length < mode_.rate - position_ ? length : mode_.rate - position_;
  }

  // These two move the largest piece that fits `length` and return its size: a square tile of
  // words, one word, or the bytes up to the end of a word.
  std::size_t absorb_some(const In& in, std::size_t offset, std::size_t length) {
    Word* const words = &state_.words[position_ / 8];
    const std::size_t skip = position_ % 8;
    std::size_t size = kTileBytes;
    if (skip == 0 && length >= kTileBytes) {
      Word tile[Lanes];
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Lanes; ++i) {
        tile[i] = load<Word>(in.lane[i] + offset);
      }
      transpose<std::uint64_t>(tile);
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Lanes; ++i) {
        words[i] ^= tile[i];
      }
    } else {
      size = length < 8 - skip ? length : 8 - skip;
      std::uint64_t word[Lanes] = {};
      for (std::size_t i = 0; i < Lanes; ++i) {
        std::memcpy(&word[i], in.lane[i] + offset, size);
      }
      *words ^= load<Word>(word) << (8 * skip);
    }
    position_ += size;
    return size;
  }

  std::size_t squeeze_some(const Out& out, std::size_t offset, std::size_t length) {
    const Word* const words = &state_.words[position_ / 8];
    const std::size_t skip = position_ % 8;
    std::size_t size = kTileBytes;
    if (skip == 0 && length >= kTileBytes) {
      Word tile[Lanes];
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Lanes; ++i) {
        tile[i] = words[i];
      }
      transpose<std::uint64_t>(tile);
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Lanes; ++i) {
        store(out.lane[i] + offset, tile[i]);
      }
    } else {
      size = length < 8 - skip ? length : 8 - skip;
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(words) + skip;
      for (std::size_t i = 0; i < Lanes; ++i) {
        std::memcpy(out.lane[i] + offset, bytes + 8 * i, size);
      }
    }
    position_ += size;
    return size;
  }

  keccak::State<Lanes> state_{};
  SpongeMode mode_;
  std::size_t position_ = 0;  // in the current block
};

}  // namespace pqbatch
