// F, H and T of the SHAKE sets (FIPS 205, section 11.1), over any type of 64-bit words.
//
// A Core supplies Keccak-f[1600] on 25 words, twice:
//   Core::keccak(state)  inline, for F
//   core.permute(state)  for H and T
#pragma once

#include <cstdint>

#include "batching/keccak/round.h"
#include "schemes/slhdsa/node.h"

namespace pqbatch::slhdsa {

template <std::size_t N>
struct ShakeHash {
  using Scalar = std::uint64_t;
  static constexpr std::size_t kN = N;
  static constexpr std::size_t kNodeWords = N / 8;

  // Little-endian words.
  template <class Word>
  using Node = Words<Word, kNodeWords>;

  // PK.seed itself: it fills no block, so there is no state to keep.
  template <class Word>
  using Seed = Node<Word>;

  // F, and so PRF, with `step` added to the address; that must not carry out of its last byte.
  template <class Core, class Word>
  static PQBATCH_INLINE Node<Word> f(const Seed<Word>& seed, const Address<Word>& address,
                                     unsigned step, const Node<Word>& in) {
    Word state[keccak::kWords];
    start(seed, address, state);
    state[kPrefixWords - 1] += Scalar{step} << 56U;
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kNodeWords; ++i) {
      state[kPrefixWords + i] = in.word[i];
    }
    pad(kPrefixWords + kNodeWords, state);
    Core::keccak(state);
    return truncate<kNodeWords>(state);
  }

  // T of `count` nodes. H is T of two.
  template <class Core, class Word>
  static PQBATCH_INLINE Node<Word> t(const Core& core, const Seed<Word>& seed,
                                     const Address<Word>& address, const Node<Word>* in,
                                     unsigned count) {
    Word state[keccak::kWords];
    start(seed, address, state);
    std::size_t used = kPrefixWords;
    for (unsigned node = 0; node < count; ++node) {
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < kNodeWords; ++i) {
        state[used++] ^= in[node].word[i];
        if (used == kRateWords) {
          core.permute(state);
          used = 0;
        }
      }
    }
    pad(used, state);
    core.permute(state);
    return truncate<kNodeWords>(state);
  }

 private:
  static constexpr std::size_t kRateWords = 17;                // of SHAKE256
  static constexpr std::size_t kPrefixWords = kNodeWords + 4;  // PK.seed and the address

  // Two big-endian 32-bit fields, in this order, as one little-endian word.
  template <class Word>
  static PQBATCH_INLINE Word fields(Word first, Word second) {
    constexpr Scalar kEvenPairs = 0x0000FFFF0000FFFF;
    constexpr Scalar kEvenBytes = 0x00FF00FF00FF00FF;
    Word word = first | (second << 32U);
    word = ((word & kEvenPairs) << 16U) | ((word >> 16U) & kEvenPairs);
    return ((word & kEvenBytes) << 8U) | ((word >> 8U) & kEvenBytes);
  }

  template <class Word>
  static PQBATCH_INLINE void start(const Seed<Word>& seed, const Address<Word>& address,
                                   Word* state) {
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < keccak::kWords; ++i) {
      state[i] = i < kNodeWords ? seed.word[i] : Word{};
    }
    const Position<Word>& at = address.at;
    state[kNodeWords] = at.layer << 24U;  // below 256; the top third of the tree field is zero
    state[kNodeWords + 1] = fields(at.tree_high, at.tree_low);
    state[kNodeWords + 2] = fields(Word{} + address.type, at.key_pair);
    state[kNodeWords + 3] = fields(address.word2, address.word3);
  }

  template <class Word>
  static PQBATCH_INLINE void pad(std::size_t used, Word* state) {
    state[used] ^= Scalar{0x1F};
    state[kRateWords - 1] ^= Scalar{1} << 63U;
  }
};

}  // namespace pqbatch::slhdsa
