// Addresses (FIPS 205, section 4.2), over any word type. Every field holds at most 32 bits a lane.
#pragma once

#include <cstdint>

#include "batching/base/inline.h"

namespace pqbatch::slhdsa {

// Which WOTS+ or FORS key pair of the hypertree a hash belongs to.
template <class Word>
struct Position {
  Word layer;
  Word tree_high;  // the upper and lower halves of the tree's 64-bit number
  Word tree_low;
  Word key_pair;
};

enum AddressType : std::uint32_t {
  kWotsHash,
  kWotsPk,
  kTree,
  kForsTree,
  kForsRoots,
  kWotsPrf,
  kForsPrf
};

// An address is made whole for each use, so no word survives a change of type.
template <class Word>
struct Address {
  Position<Word> at;
  std::uint32_t type;
  Word word2;  // chain, or height
  Word word3;  // step of the chain, or index at that height
};

template <class Word>
PQBATCH_INLINE Address<Word> wots_hash_address(const Position<Word>& at, Word chain, Word step) {
  return {at, kWotsHash, chain, step};
}

template <class Word>
PQBATCH_INLINE Address<Word> wots_pk_address(const Position<Word>& at) {
  return {at, kWotsPk, Word{}, Word{}};
}

template <class Word>
PQBATCH_INLINE Address<Word> wots_prf_address(const Position<Word>& at, Word chain) {
  return {at, kWotsPrf, chain, Word{}};
}

// Height and index name the node being made. Leaves have height 0.
template <class Word>
PQBATCH_INLINE Address<Word> tree_address(const Position<Word>& at, unsigned height, Word index) {
  return {{at.layer, at.tree_high, at.tree_low, Word{}}, kTree, Word{} + height, index};
}

// FORS indices run across all k trees.
template <class Word>
PQBATCH_INLINE Address<Word> fors_tree_address(const Position<Word>& at, unsigned height,
                                               Word index) {
  return {at, kForsTree, Word{} + height, index};
}

template <class Word>
PQBATCH_INLINE Address<Word> fors_roots_address(const Position<Word>& at) {
  return {at, kForsRoots, Word{}, Word{}};
}

template <class Word>
PQBATCH_INLINE Address<Word> fors_prf_address(const Position<Word>& at, Word index) {
  return {at, kForsPrf, Word{}, index};
}

}  // namespace pqbatch::slhdsa
