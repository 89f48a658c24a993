// F, H and T of the SHA2 sets (FIPS 205, section 11.2), over any type of 32-bit words.
//
// A Core supplies the compression functions:
//   Core::sha256(state, block)   inline, for F
//   core.compress(state, block)  that of H and T; a word of SHA-512 is two of ours, high half first
#pragma once

#include <cstdint>

#include "batching/sha2/round.h"
#include "schemes/slhdsa/node.h"

namespace pqbatch::slhdsa {

template <std::size_t N>
struct Sha2Hash {
  using Scalar = std::uint32_t;
  static constexpr std::size_t kN = N;
  static constexpr std::size_t kNodeWords = N / 4;

  // H and T use SHA-512 above security category 1.
  static constexpr bool kWide = N > 16;
  static constexpr std::size_t kStateWords = (kWide ? 2 : 1) * sha2::kStateWords;
  static constexpr std::size_t kBlockWords = 2 * kStateWords;

  // Big-endian words.
  template <class Word>
  using Node = Words<Word, kNodeWords>;

  // The states after the block that holds PK.seed: that of F, then that of H and T if it differs.
  static constexpr std::size_t kTStateAt = kWide ? sha2::kStateWords : 0;
  template <class Word>
  using Seed = Words<Word, kTStateAt + kStateWords>;

  // F, and so PRF, with `step` added to the address; that must not carry out of its last byte.
  // Only words 5 and up of the block change along a chain.
  template <class Core, class Word>
  static PQBATCH_INLINE Node<Word> f(const Seed<Word>& seed, const Address<Word>& address,
                                     unsigned step, const Node<Word>& in) {
    Word block[sha2::kBlockWords] = {};
    Word rest = start_block(address, block) + (step << 16U);
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kNodeWords; ++i) {
      block[kAddressWords + i] = shift_in(rest, in.word[i]);
    }
    block[kAddressWords + kNodeWords] = rest | kPadding;
    block[sha2::kBlockWords - 1] += Scalar{8 * (64 + kAddressBytes + N)};

    Word state[sha2::kStateWords];
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < sha2::kStateWords; ++i) {
      state[i] = seed.word[i];
    }
    Core::sha256(state, block);
    return truncate<kNodeWords>(state);
  }

  // T of `count` nodes. H is T of two.
  template <class Core, class Word>
  static PQBATCH_INLINE Node<Word> t(const Core& core, const Seed<Word>& seed,
                                     const Address<Word>& address, const Node<Word>* in,
                                     unsigned count) {
    Word state[kStateWords];
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kStateWords; ++i) {
      state[i] = seed.word[kTStateAt + i];
    }
    Word block[kBlockWords];
    Word rest = start_block(address, block);
    std::size_t used = kAddressWords;
    for (unsigned node = 0; node < count; ++node) {
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < kNodeWords; ++i) {
        block[used++] = shift_in(rest, in[node].word[i]);
        if (used == kBlockWords) {
          core.compress(state, block);
          used = 0;
        }
      }
    }
    block[used++] = rest | kPadding;
    if (used > kBlockWords - kBlockWords / 8) {  // the length takes an eighth of a block
      clear_from(used, block);
      core.compress(state, block);
      used = 0;
    }
    clear_from(used, block);
    block[kBlockWords - 1] += Scalar(8 * (4 * kBlockWords + kAddressBytes + count * N));
    core.compress(state, block);
    return truncate<kNodeWords>(state);
  }

 private:
  // The compressed address ends in the middle of a word, so all that follows is two bytes off.
  static constexpr std::size_t kAddressBytes = 22;
  static constexpr std::size_t kAddressWords = kAddressBytes / 4;
  static constexpr Scalar kPadding = 0x8000;

  // Writes the address's five whole words, and returns the rest in the upper half of a word.
  template <class Word>
  static PQBATCH_INLINE Word start_block(const Address<Word>& address, Word* block) {
    const Position<Word>& at = address.at;
    block[0] = (at.layer << 24U) | (at.tree_high >> 8U);
    block[1] = (at.tree_high << 24U) | (at.tree_low >> 8U);
    block[2] = (at.tree_low << 24U) | (address.type << 16U) | (at.key_pair >> 16U);
    Word rest = at.key_pair << 16U;
    block[3] = shift_in(rest, address.word2);
    block[4] = shift_in(rest, address.word3);
    return rest;
  }

  // Completes `rest` with the upper half of `next`, whose lower half becomes the rest.
  template <class Word>
  static PQBATCH_INLINE Word shift_in(Word& rest, Word next) {
    const Word whole = rest | (next >> 16U);
    rest = next << 16U;
    return whole;
  }

  template <class Word>
  static PQBATCH_INLINE void clear_from(std::size_t first, Word* block) {
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kBlockWords; ++i) {
      if (i >= first) {
        block[i] = Word{};
      }
    }
  }
};

}  // namespace pqbatch::slhdsa
