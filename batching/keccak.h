// Keccak-f[1600] on several independent states, one in each 64-bit lane.
#pragma once

#include "batching/keccak_round.h"
#include "batching/vector.h"
#include "batching/wipe.h"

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

template <std::size_t Lanes, class Word, std::size_t... I>
PQBATCH_INLINE Vector<std::uint64_t, 2 * Lanes> concatenate(Word a, Word b,
                                                            std::index_sequence<I...> /*lanes*/) {
  if constexpr (Lanes == 1) {
    return Vector<std::uint64_t, 2>{a, b};
  } else {
    return Vector<std::uint64_t, 2 * Lanes>{a[I]..., b[I]...};
  }
}

// Permutes two states at once, in registers twice as wide.
template <class Isa, std::size_t Lanes>
PQBATCH_NOINLINE void permute_both(State<Lanes>& a, State<Lanes>& b) {
  using Word = typename State<Lanes>::Word;
  State<2 * Lanes> both;
  for (std::size_t w = 0; w < kWords; ++w) {
    both.words[w] = concatenate<Lanes>(a.words[w], b.words[w], std::make_index_sequence<Lanes>{});
  }
  permute<Isa>(both);
  for (std::size_t w = 0; w < kWords; ++w) {
    const auto* halves = reinterpret_cast<const std::uint8_t*>(&both.words[w]);
    a.words[w] = load<Word>(halves);
    b.words[w] = load<Word>(halves + sizeof(Word));
  }
  wipe(both);
}

}  // namespace pqbatch::keccak
