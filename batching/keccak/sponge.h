// SHA-3 and SHAKE (FIPS 202) of several messages of one length, side by side.
#pragma once

#include "batching/base/rows.h"
#include "batching/base/vector.h"
#include "batching/keccak/keccak.h"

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

  using Word = typename keccak::State<Lanes>::Word;

  explicit Sponge(SpongeMode mode) : mode_(mode) { clear(); }
  Sponge(const Sponge&) = delete;
  Sponge& operator=(const Sponge&) = delete;
  ~Sponge() { clear(); }

  void absorb(const In& in, std::size_t length) {
    for (std::size_t done = 0; done < length;) {
      done += copy_in_block(in, done, length - done);
      if (position_ == mode_.rate) {
        next_block();
      }
    }
  }

  // Each message may end with a few bytes that are given by value, with zeros above them. They and
  // the suffix must fit one word: position % 8 + trailer_bytes is at most 7.
  void finish(Word trailers = Word{}, unsigned trailer_bytes = 0) {
    const Word ending = trailers | std::uint64_t{mode_.suffix} << (8 * trailer_bytes);
    state_.words[position_ / 8] ^= ending << (8 * (position_ % 8));
    state_.words[mode_.rate / 8 - 1] ^= std::uint64_t{1} << 63U;
    position_ = mode_.rate;
  }

  void squeeze(const Out& out, std::size_t length) {
    for (std::size_t done = 0; done < length;) {
      if (position_ == mode_.rate) {
        next_block();
      }
      done += copy_in_block(out, done, length - done);
    }
  }

 private:
  // A wipe, in stores that the permutation's loads can follow at once.
  PQBATCH_INLINE void clear() {
    PQBATCH_UNROLL
    for (Word& word : state_.words) {
      *static_cast<volatile Word*>(&word) = Word{};
    }
  }

  void next_block() {
    position_ = 0;
    keccak::permute<Isa>(state_);
  }

  // Absorbs from constant bytes or squeezes into others, from `offset` on: `length` of them, or up
  // to the end of the block. Returns how many.
  template <class Byte>
  PQBATCH_NOINLINE std::size_t copy_in_block(const LanePointers<Byte, Lanes>& pointers,
                                             std::size_t offset, std::size_t length) {
    const LanePointers<Byte, Lanes> bytes = pointers;  // a copy, which no store can alias
    const std::size_t total = length < mode_.rate - position_ ? length : mode_.rate - position_;
    const std::size_t end = offset + total;
    const std::size_t skip = position_ % 8;
    Word* word = &state_.words[position_ / 8];
    position_ += total;
    if (skip != 0) {
      const std::size_t size = total < 8 - skip ? total : 8 - skip;
      copy_word(bytes, offset, *word++, skip, size);
      offset += size;
    }
    for (; end - offset >= 8 * Lanes; offset += 8 * Lanes, word += Lanes) {
      copy_tile(bytes, offset, word);
    }
    if constexpr (Isa::kHasAvx512 && Lanes == 8) {
      if (end - offset >= 4 * Lanes) {
        copy_half_tile(bytes, offset, word);
        offset += 4 * Lanes;
        word += Lanes / 2;
      }
    }
    for (; end - offset >= 8; offset += 8) {
      copy_word(bytes, offset, *word++, 0, 8);
    }
    if (offset < end) {
      copy_word(bytes, offset, *word, 0, end - offset);
    }
    return total;
  }

  // Lanes words of every lane, transposed in registers.
  template <class Byte>
  static PQBATCH_INLINE void copy_tile(const LanePointers<Byte, Lanes>& bytes, std::size_t offset,
                                       Word* words) {
    Word tile[Lanes];
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < Lanes; ++i) {
      tile[i] = std::is_const_v<Byte> ? load<Word>(bytes.lane[i] + offset) : words[i];
    }
    transpose<std::uint64_t>(tile);
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < Lanes; ++i) {
      if constexpr (std::is_const_v<Byte>) {
        words[i] ^= tile[i];
      } else {
        store(bytes.lane[i] + offset, tile[i]);
      }
    }
  }

  // Half as many words. Lanes i and i + Lanes / 2 share a register.
  template <class Byte>
  static PQBATCH_INLINE void copy_half_tile(const LanePointers<Byte, Lanes>& bytes,
                                            std::size_t offset, Word* words) {
    constexpr std::size_t kHalf = Lanes / 2;
    Word tile[kHalf];
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kHalf; ++i) {
      tile[i] = std::is_const_v<Byte>
                    ? Isa::load_halves(bytes.lane[i] + offset, bytes.lane[kHalf + i] + offset)
                    : words[i];
    }
    transpose<std::uint64_t>(tile);
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kHalf; ++i) {
      if constexpr (std::is_const_v<Byte>) {
        words[i] ^= tile[i];
      } else {
        Isa::store_halves(bytes.lane[i] + offset, bytes.lane[kHalf + i] + offset, tile[i]);
      }
    }
  }

  // Bytes `skip` to skip + size - 1 of one word of every lane.
  template <class Byte>
  static PQBATCH_INLINE void copy_word(const LanePointers<Byte, Lanes>& bytes, std::size_t offset,
                                       Word& word, std::size_t skip, std::size_t size) {
    if constexpr (std::is_const_v<Byte>) {
      word ^= gather(bytes, offset, size, std::make_index_sequence<Lanes>{}) << (8 * skip);
    } else {
      const auto* lanes = reinterpret_cast<const std::uint8_t*>(&word);
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Lanes; ++i) {
        std::memcpy(bytes.lane[i] + offset, lanes + 8 * i + skip, size);
      }
    }
  }

  template <std::size_t... I>
  static PQBATCH_INLINE Word gather(const In& in, std::size_t offset, std::size_t size,
                                    std::index_sequence<I...> /*lanes*/) {
    std::uint64_t lanes[Lanes] = {};
    (std::memcpy(&lanes[I], in.lane[I] + offset, size), ...);
    return Word{lanes[I]...};
  }

  keccak::State<Lanes> state_;
  SpongeMode mode_;
  std::size_t position_ = 0;  // in the current block
};

}  // namespace pqbatch
