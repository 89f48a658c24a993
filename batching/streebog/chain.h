// Streebog's chaining value h and its compression function g (RFC 6986 section 8), for each lane.
//
// start(i) fills h with kInitialWord[i]. compress(m, n, first) sets h = g_n(h, m), where `first`
// says that h is still the initial value.
#pragma once

#include "batching/streebog/shuffled.h"
#include "batching/streebog/sliced.h"

namespace pqbatch::streebog {

// Up to one message for each 8 bytes of a register. Constant time.
//
// A round takes two independent LPS, of the key and of the state. So if there are too few messages
// to fill the registers, each one's key (even bytes) is paired with its state (odd bytes).
template <class Isa, std::size_t Lanes>
class Chain {
  static constexpr std::size_t kSlots = Isa::kVectorBytes / 8;  // words in a register
  static constexpr bool kPaired = Lanes < kSlots;
  static constexpr std::size_t kParts = 4 * Lanes <= kSlots ? 2 : 1;
  static_assert(Lanes <= kSlots);

  using R = std::conditional_t<Isa::kSelectsBytes, ShuffledRound<Isa, kParts>, SlicedRound<Isa>>;
  using V = typename R::V;
  using State = typename R::State;
  static constexpr std::size_t kRegisters = kWords / kParts;

 public:
  PQBATCH_INLINE void start(std::size_t initial) {
    initial_ = initial;
    static_assert(R::encode_byte(1) == 1, "initial values are the same in both bases");
    for (V& words : h_) {
      words = V(Vector<std::uint64_t, kSlots>{} + kInitialWord[initial]);
    }
  }

  PQBATCH_NOINLINE void compress(const Words (&m)[Lanes], std::uint64_t n, bool first) {
    PQBATCH_NO_UNROLL
    for (std::size_t r = 0; r < kRegisters; ++r) {
      PQBATCH_UNROLL
      for (std::size_t slot = 0; slot < kSlots; ++slot) {
        staged_.slot[r][slot] = m[lane_at(slot)].word[word_at<kParts>(r, part_at(slot))];
      }
    }

    const Image* keys = kConstants.first_keys[initial_];
    if (!first) {
      Vector<std::uint64_t, kSlots> counter{};
      PQBATCH_UNROLL
      for (std::size_t slot = 0; slot < kSlots; ++slot) {
        counter[slot] = part_at(slot) == 0 ? n : 0;
      }
      std::memcpy(x_, h_, sizeof x_);
      x_[0] ^= R::encode(V(counter));
      rounds(kConstants.key_addends, kKeys, true);
      keys = keys_;
    }

    PQBATCH_UNROLL
    for (std::size_t r = 0; r < kRegisters; ++r) {
      const V message = R::encode(load<V>(staged_.slot[r]));
      h_[r] ^= message;
      x_[r] = kPaired ? (load<V>(keys->slot[r]) & 0x00FF) | message << 8 : message;
    }
    rounds(kPaired ? kConstants.key_addends + 1 : keys, kRounds, false);
    PQBATCH_UNROLL
    for (std::size_t r = 0; r < kRegisters; ++r) {
      h_[r] ^= x_[r] ^ (kPaired ? x_[r] >> 8 : load<V>(keys[kKeys - 1].slot[r]));
    }
  }

  PQBATCH_INLINE void read(Words (&h)[Lanes]) {
    PQBATCH_NO_UNROLL
    for (std::size_t r = 0; r < kRegisters; ++r) {
      store(staged_.slot[r], R::decode(h_[r]));
      PQBATCH_UNROLL
      for (std::size_t slot = 0; slot < kSlots; slot += kPaired ? 2 : 1) {
        h[lane_at(slot)].word[word_at<kParts>(r, part_at(slot))] = staged_.slot[r][slot];
      }
    }
  }

 private:
  // The keys that are computed ahead of the state. In pairs, h and the keys are in the even bytes.
  static constexpr std::size_t kKeys = kPaired ? 1 : kRounds + 1;

  // A State in memory.
  struct alignas(Isa::kVectorBytes) Image {
    std::uint64_t slot[kRegisters][kSlots];
  };

  struct Constants {
    Image key_addends[kRounds + 1];  // 0, then C[1] to C[12]
    Image first_keys[2][kKeys];
  };

  static constexpr std::size_t part_at(std::size_t slot) { return slot / 2 % kParts; }
  static constexpr std::size_t lane_at(std::size_t slot) {
    return kPaired ? slot / (2 * kParts) % Lanes : slot;
  }

  // The same key for every lane.
  static constexpr Image image_of(const Words& key) {
    Image image{};
    for (std::size_t r = 0; r < kRegisters; ++r) {
      std::uint64_t (&slots)[kSlots] = image.slot[r];
      for (std::size_t i = 0; i < 8 * kParts; ++i) {
        const std::uint8_t byte = key.word[word_at<kParts>(r, i / 8)] >> i % 8 * 8;
        const std::uint64_t pair = R::encode_byte(byte) * (kPaired ? 0x0001 : 0x0101);
        slots[i / 4] |= pair << i % 4 * 16;
      }
      for (std::size_t slot = 2 * kParts; slot < kSlots; ++slot) {
        slots[slot] = slots[slot - 2 * kParts];
      }
    }
    return image;
  }

  static constexpr Constants constants() {
    Constants all{};
    for (std::size_t i = 0; i < kRounds; ++i) {
      all.key_addends[i + 1] = image_of(kRoundConstants[i]);
    }
    for (std::size_t i = 0; i < 2 * kKeys; ++i) {
      all.first_keys[i % 2][i / 2] = image_of(kFirstKeys[i % 2].key[i / 2]);
    }
    return all;
  }

  static constexpr Constants kConstants = constants();

  // For each addend, x = LPS(x xor addend), and each paired state also takes its key.
  // With are_keys, keys_ gets x after every round.
  PQBATCH_NOINLINE void rounds(const Image* addends, std::size_t count, bool are_keys) {
    __asm__("" : "+r"(addends), "+r"(count), "+r"(are_keys));  // one copy serves both callers
    State x;
    PQBATCH_UNROLL
    for (std::size_t r = 0; r < kRegisters; ++r) {
      x[r] = x_[r];
    }
    PQBATCH_NO_UNROLL
    for (std::size_t i = 0; i < count; ++i) {
      PQBATCH_UNROLL
      for (std::size_t r = 0; r < kRegisters; ++r) {
        x[r] ^= load<V>(addends[i].slot[r]) ^ (kPaired ? x[r] << 8 : V{});
      }
      R::lps(x);
      if (are_keys) {
        PQBATCH_UNROLL
        for (std::size_t r = 0; r < kRegisters; ++r) {
          store(keys_[i].slot[r], x[r]);
        }
      }
    }
    PQBATCH_UNROLL
    for (std::size_t r = 0; r < kRegisters; ++r) {
      x_[r] = x[r];
    }
  }

  State h_, x_;
  Image staged_, keys_[kKeys];
  std::size_t initial_;
};

}  // namespace pqbatch::streebog
