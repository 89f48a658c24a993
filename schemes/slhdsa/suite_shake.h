// The SHAKE sets on a CPU: the Core of hash_shake.h, byte order, and the two message hashes.
#pragma once

#include "batching/keccak/sponge.h"
#include "schemes/common/message.h"
#include "schemes/slhdsa/hash_shake.h"
#include "schemes/slhdsa/lanes.h"

namespace pqbatch::slhdsa {

template <class Isa, std::size_t N, std::size_t LaneCount>
struct ShakeSuite {
  using Hash = ShakeHash<N>;
  static constexpr std::size_t kLanes = LaneCount;

 private:
  using Word = Vector<std::uint64_t, kLanes>;
  using Node = typename Hash::template Node<std::uint64_t>;

 public:
  struct Core {
    std::size_t active;  // lanes from this one on may be skipped

    // Where the rounds are inlined, the first and last stand outside the loop, so that the compiler
    // can fold the zero words of the input and drop the unused ones of the output.
    static PQBATCH_INLINE void keccak(Word* state) {
      if constexpr (keccak::kHasOwnCode<Isa>) {
        keccak::State<kLanes> whole;
        PQBATCH_UNROLL
        for (std::size_t i = 0; i < keccak::kWords; ++i) {
          whole.words[i] = state[i];
        }
        keccak::permute<Isa>(whole);
        PQBATCH_UNROLL
        for (std::size_t i = 0; i < keccak::kWords; ++i) {
          state[i] = whole.words[i];
        }
      } else {
        static constexpr keccak::RoundConstants kConstants = keccak::round_constants();
        Word other[keccak::kWords];
        keccak::round(state, other, kConstants.of_round[0]);
        keccak::rounds<Isa>(other, state, 1, keccak::kRounds - 1);
        keccak::round(other, state, kConstants.of_round[keccak::kRounds - 1]);
      }
    }

    void permute(Word* state) const {
      constexpr std::size_t kNarrow = narrow_lanes<Isa>(kLanes);
      if (active <= kNarrow) {
        permute_lanes<kNarrow>(state);
      } else {
        permute_lanes<kLanes>(state);
      }
    }
  };

  static PQBATCH_INLINE Node load_node(const std::uint8_t* bytes) { return load<Node>(bytes); }
  static PQBATCH_INLINE void store_node(std::uint8_t* bytes, const Node& node) {
    store(bytes, node);
  }
  static Node load_seed(const std::uint8_t* pk_seed) { return load_node(pk_seed); }

  // PRF_msg.
  static void prf_msg(const std::uint8_t* sk_prf, const std::uint8_t* opt_rand,
                      const Message& message, std::uint8_t* r) {
    shake256(sk_prf, {opt_rand, N}, message, r, N);
  }

  // H_msg.
  static void h_msg(const std::uint8_t* r, const std::uint8_t* pk, const Message& message,
                    std::uint8_t* digest, std::size_t m) {
    shake256(r, {pk, 2 * N}, message, digest, m);
  }

 private:
  static void shake256(const std::uint8_t* first, Bytes second, const Message& message,
                       std::uint8_t* out, std::size_t length) {
    Sponge<Isa, 1> sponge(kShake256);
    sponge.absorb({{first}}, N);
    sponge.absorb({{second.data}}, second.size);
    message.feed(
        [&](const std::uint8_t* data, std::size_t size) { sponge.absorb({{data}}, size); });
    sponge.finish();
    sponge.squeeze({{out}}, length);
  }

  // Permutes the first Width lanes.
  template <std::size_t Width>
  static void permute_lanes(Word* state) {
    keccak::State<Width> part;
    for (std::size_t i = 0; i < keccak::kWords; ++i) {
      part.words[i] = load<Vector<std::uint64_t, Width>>(&state[i]);
    }
    keccak::permute<Isa>(part);
    for (std::size_t i = 0; i < keccak::kWords; ++i) {
      store(&state[i], part.words[i]);
    }
  }
};

}  // namespace pqbatch::slhdsa
