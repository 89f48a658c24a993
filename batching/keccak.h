// Keccak-f[1600] on several independent states, one in each 64-bit lane.
#pragma once

#include "batching/keccak_round.h"
#include "batching/vector.h"

namespace pqbatch::keccak {

// Word w of state i is words[w][i]; with one lane, words[w].
template <std::size_t Lanes>
struct State {
  using Word = Vector<std::uint64_t, Lanes>;
  Word words[kWords];
};

// Constant time.
template <class Isa, std::size_t Lanes>
PQBATCH_NOINLINE void permute(State<Lanes>& state) {
  static constexpr RoundConstants kConstants = round_constants();
  State<Lanes> even = state;
  State<Lanes> odd;
  for (std::size_t i = 0; i < kRounds; i += 2) {
    round(even.words, odd.words, kConstants.of_round[i]);
    round(odd.words, even.words, kConstants.of_round[i + 1]);
  }
  state = even;
}

}  // namespace pqbatch::keccak
