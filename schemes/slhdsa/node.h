// Nodes, and the steps along a chain and up a tree, over any word type.
//
// This file, address.h, hash_sha2.h, hash_shake.h and digest.h know nothing of vectors or of how
// work is spread, so that device code can use them too.
#pragma once

#include <cstddef>

#include "schemes/slhdsa/address.h"

namespace pqbatch::slhdsa {

// A string of words in each lane.
template <class Word, std::size_t Size>
struct Words {
  Word word[Size];
};

// The first Size words of a hash's state.
template <std::size_t Size, class Word>
PQBATCH_INLINE Words<Word, Size> truncate(const Word* state) {
  Words<Word, Size> out;
  PQBATCH_UNROLL
  for (std::size_t i = 0; i < Size; ++i) {
    out.word[i] = state[i];
  }
  return out;
}

// Algorithm 5: `steps` steps from the one in `address`, which must not pass the chain's end.
// visit(j, value) sees the value after j of them, for j < steps.
template <class Hash, class Core, class Seed, class Word, class Node, class Visit>
PQBATCH_INLINE Node chain(const Seed& seed, const Address<Word>& address, Node value,
                          unsigned steps, Visit visit) {
  for (unsigned j = 0; j < steps; ++j) {
    visit(j, value);
    value = Hash::template f<Core>(seed, address, j, value);
  }
  return value;
}

// Puts a node and its sibling in the order in which H takes them: an odd index is on the right.
template <class Word, std::size_t Size>
PQBATCH_INLINE void order_children(Word index, const Words<Word, Size>& node,
                                   const Words<Word, Size>& sibling, Words<Word, Size>* children) {
  const Word odd = Word{} - (index & 1U);
  PQBATCH_UNROLL
  for (std::size_t i = 0; i < Size; ++i) {
    const Word swap = (node.word[i] ^ sibling.word[i]) & odd;
    children[0].word[i] = node.word[i] ^ swap;
    children[1].word[i] = sibling.word[i] ^ swap;
  }
}

}  // namespace pqbatch::slhdsa
