// The block functions of SHA-256 and Keccak in device code: by one thread, or shared by a warp.
#pragma once

#include "batching/gpu/launch.h"
#include "batching/keccak/round.h"
#include "batching/sha2/round.h"

namespace pqbatch::gpu {

PQBATCH_DEVICE std::uint32_t swap_bytes(std::uint32_t word) { return __byte_perm(word, 0, 0x0123); }

PQBATCH_DEVICE std::uint64_t swap_bytes(std::uint64_t word) {
  return (std::uint64_t{swap_bytes(static_cast<std::uint32_t>(word))} << 32U) |
         swap_bytes(static_cast<std::uint32_t>(word >> 32U));
}

struct RhoOffsets {
  unsigned of_word[keccak::kWords];
};

constexpr RhoOffsets rho_offsets() {
  RhoOffsets offsets{};
  for (int i = 0; i < 25; ++i) {
    offsets.of_word[i] = keccak::rho_offset(i % 5, i / 5);
  }
  return offsets;
}

// NOLINTBEGIN(bugprone-throwing-static-initialization): both are worked out when compiling
static __constant__ const keccak::RoundConstants kIota = keccak::round_constants();
static __constant__ const RhoOffsets kRho = rho_offsets();
// NOLINTEND(bugprone-throwing-static-initialization)

// Each thread has a hash of its own, in registers.
struct ThreadCore {
  static constexpr unsigned kWidth = 1;

  static PQBATCH_DEVICE void sha256(std::uint32_t* state, const std::uint32_t* block) {
    sha2::compress<sha2::Sha256>(state, block);
  }

  // The first and last rounds stand outside the loop, where zero words of the input fold away and
  // unused words of the output are dropped. All 24 unrolled would be 70 kB of instructions.
  static PQBATCH_DEVICE void keccak(std::uint64_t* state) {
    std::uint64_t other[keccak::kWords];
    keccak::round(state, other, kIota.of_round[0]);
    PQBATCH_NO_UNROLL
    for (unsigned i = 1; i < keccak::kRounds - 1; i += 2) {
      keccak::round(other, state, kIota.of_round[i]);
      keccak::round(state, other, kIota.of_round[i + 1]);
    }
    keccak::round(other, state, kIota.of_round[keccak::kRounds - 1]);
  }
};

// All 32 threads of a warp call these together with the same input, and get the same output.
class WarpCore {
 public:
  static constexpr unsigned kWidth = kWarp;

  // The rounds are serial, and so is the schedule at distances 2 and 7, so every thread does those.
  // What can be shared is W[t-16] + sigma0(W[t-15]): thread t % 16 finds it, for 8 words at a time.
  static PQBATCH_DEVICE void sha256(std::uint32_t* state, const std::uint32_t* block) {
    Sha256Work work;
    work.lane = threadIdx.x % sha2::kBlockWords;
    work.mine = pick<sha2::kBlockWords>(block, work.lane);
    PQBATCH_UNROLL
    for (unsigned i = 0; i < sha2::kBlockWords; ++i) {
      work.w[i] = block[i];
      work.v[i % 8] = state[i % 8];
    }
    work.rounds(std::make_index_sequence<sha2::Sha256::kRounds>{});
    PQBATCH_UNROLL
    for (unsigned i = 0; i < sha2::kStateWords; ++i) {
      state[i] += work.v[i];
    }
  }

  // Thread x + 5y holds that word, and the last 7 repeat the first. Only 4 words are written back.
  static PQBATCH_DEVICE void keccak(std::uint64_t* state) {
    const unsigned i = threadIdx.x % kWarp % 25;
    const unsigned x = i % 5;
    const unsigned rho = kRho.of_word[i];
    const auto pi_source = [y = i / 5](unsigned to_x) { return (to_x + 3 * y) % 5 + to_x % 5 * 5; };
    std::uint64_t word = pick<keccak::kWords>(state, i);
    PQBATCH_NO_UNROLL
    for (const std::uint64_t constant : kIota.of_round) {
      std::uint64_t parity = word;
      PQBATCH_UNROLL
      for (unsigned rows = 1; rows < 5; ++rows) {
        parity ^= from_lane(word, (i + 5 * rows) % 25);
      }
      word ^= from_lane(parity, (x + 4) % 5);
      word ^= rotate_left(from_lane(parity, (x + 1) % 5), 1);
      word = rotate_left(word, rho);
      const std::uint64_t here = from_lane(word, pi_source(x));
      const std::uint64_t next = from_lane(word, pi_source(x + 1));
      const std::uint64_t after = from_lane(word, pi_source(x + 2));
      word = here ^ (~next & after) ^ (i == 0 ? constant : 0);
    }
    PQBATCH_UNROLL
    for (unsigned j = 0; j < 4; ++j) {
      state[j] = from_lane(word, j);
    }
  }

 private:
  template <class Word>
  static PQBATCH_DEVICE Word from_lane(Word word, unsigned lane) {
    return __shfl_sync(0xFFFFFFFF, word, static_cast<int>(lane));
  }

  // words[index], without the indexing that would move the array from registers to memory.
  template <unsigned Size, class Word>
  static PQBATCH_DEVICE Word pick(const Word* words, unsigned index) {
    Word word = 0;
    PQBATCH_UNROLL
    for (unsigned i = 0; i < Size; ++i) {
      word |= words[i] & (Word{} - (i == index));
    }
    return word;
  }

  static PQBATCH_DEVICE std::uint64_t rotate_left(std::uint64_t word, unsigned bits) {
    return (word << bits) | (word >> ((64 - bits) % 64));
  }

  // Gives one of the first 16 rounds, which leave the schedule alone, the constant of round T.
  template <std::size_t T>
  struct AsRound : sha2::PlainParts {
    template <class Sha, std::size_t>
    PQBATCH_INLINE std::uint32_t constant() const {
      return sha2::kRoundConstant<Sha, T>;
    }
  };

  struct Sha256Work {
    using Sha = sha2::Sha256;
    std::uint32_t v[sha2::kStateWords];
    std::uint32_t w[sha2::kBlockWords];
    unsigned lane;
    std::uint32_t mine;  // w[lane]
    std::uint32_t share;

    template <std::size_t T>
    PQBATCH_DEVICE void round() {
      if constexpr (T >= sha2::kBlockWords) {
        if constexpr (T % 8 == 0) {
          share = mine + sha2::small_sigma<Sha, 0>(from_lane(mine, (lane + 1) % 16));
        }
        w[T % 16] =
            from_lane(share, T % 16) + w[(T - 7) % 16] + sha2::small_sigma<Sha, 1>(w[(T - 2) % 16]);
        mine = lane == T % 16 ? w[T % 16] : mine;
      }
      sha2::round<Sha, T % 16>(v, w, AsRound<T>{});
    }

    template <std::size_t... T>
    PQBATCH_DEVICE void rounds(std::index_sequence<T...> /*rounds*/) {
      (round<T>(), ...);
    }
  };
};

}  // namespace pqbatch::gpu
