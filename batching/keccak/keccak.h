// Keccak-f[1600] on several independent states, one in each 64-bit lane.
#pragma once

#include "batching/base/vector.h"
#include "batching/keccak/round.h"
#ifdef __aarch64__
#include "batching/keccak/arm.h"
#elif defined(__x86_64__)
#include "batching/keccak/avx512.h"
#endif

namespace pqbatch::keccak {

// Word w of state i is words[w][i]; with one lane, words[w].
template <std::size_t Lanes>
struct State {
  using Word = Vector<std::uint64_t, Lanes>;
  Word words[kWords];
};

// For a set that has no rotation and few shifters: some rotations add or move bytes instead.
template <class Isa>
struct ShiftSparingParts {
  // gcc otherwise leaves the parities to the end of the round, and spills their terms.
  template <class Word>
  static PQBATCH_INLINE Word sum(Word parity, Word word) {
    parity ^= word;
    Isa::settle(parity);
    return parity;
  }

  template <unsigned Bytes>
  struct Left {
    static constexpr std::size_t source(std::size_t i, std::size_t /*bytes*/) {
      return i - i % 8 + (i - Bytes) % 8;
    }
  };

  template <unsigned Bits, class Word>
  static PQBATCH_INLINE Word rotate_left(Word word) {
    if constexpr (Bits % 8 == 0) {
      return shuffle<std::uint8_t, Left<Bits / 8>>(word, word);
    } else if constexpr (Bits == 1) {
      return (word + word) | (word >> 63U);
    } else {
      return PlainParts::rotate_left<Bits>(word);
    }
  }
};

template <class Isa, std::size_t Lanes>
constexpr bool kLivesInMemory = Lanes > 1 && Isa::kRegisters < kWords;

// Each round goes between two copies in memory, which is faster than leaving the compiler to spill.
template <class Isa, std::size_t Lanes>
PQBATCH_INLINE void permute_in_memory(State<Lanes>& state) {
  using Word = typename State<Lanes>::Word;
  using Parts = std::conditional_t<Isa::kHasFewShifters && !Isa::kRotatesLanes,
                                   ShiftSparingParts<Isa>, PlainParts>;
  static constexpr RoundConstants kConstants = round_constants();
  State<Lanes> other;
  Word* in = state.words;
  Word* out = other.words;
  Word parities[5];
  column_parities(in, parities);
  PQBATCH_NO_UNROLL
  for (const std::uint64_t constant : kConstants.of_round) {
    // Or gcc carries some words over from the round before, and spills them.
    round<Parts>(&opaque(*in), out, parities, constant);
    std::swap(in, out);
  }
}

// Rounds `first` to end - 1, which are an even number, inline. `scratch` is another 25 words.
template <class Isa, class Word>
PQBATCH_INLINE void rounds(Word* words, Word* scratch, std::size_t first, std::size_t end) {
  // MemorySanitizer takes assembly to mix its lanes, of which some are public and some secret.
#if defined(__x86_64__) && !defined(PQBATCH_NO_ASSEMBLY)
  if constexpr (Isa::kHasAvx512 && !std::is_integral_v<Word>) {
    avx512::rounds(words, first, end);
    return;
  }
#endif
  static constexpr RoundConstants kConstants = round_constants();
  for (std::size_t i = first; i < end; i += 2) {
    round(words, scratch, kConstants.of_round[i]);
    round(scratch, words, kConstants.of_round[i + 1]);
  }
}

template <class Isa, std::size_t Lanes>
PQBATCH_INLINE void permute_plainly(State<Lanes>& state) {
  if constexpr (kLivesInMemory<Isa, Lanes>) {
    permute_in_memory<Isa>(state);
  } else {
    State<Lanes> even = state;
    State<Lanes> odd;
    rounds<Isa>(even.words, odd.words, 0, kRounds);
    state = even;
  }
}

// Whether `permute` has code of its own for an instruction set. A loop over permutations calls it
// then, and otherwise does better by inlining the rounds.
template <class Isa>
constexpr bool kHasOwnCode = Isa::kHasNeon;

// Constant time.
template <class Isa, std::size_t Lanes>
PQBATCH_NOINLINE void permute(State<Lanes>& state) {
#ifdef __aarch64__
  if constexpr (Isa::kHasNeon) {
    arm::permute<Isa>(state.words);
  } else {
    permute_plainly<Isa>(state);
  }
#else
  permute_plainly<Isa>(state);
#endif
}

}  // namespace pqbatch::keccak
