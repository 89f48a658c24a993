// Keccak-f[1600] on several independent states, one in each 64-bit lane.
#pragma once

#include "batching/base/vector.h"
#include "batching/keccak/round.h"
#ifdef __aarch64__
#include "batching/keccak/arm.h"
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

// A round of a state that stays in registers. Where it can, it takes three-input XORs for the
// parities, which compilers do not find. Adding theta with them too would save 5 of 95
// instructions, but it goes by columns, and holds up the rows: Zen 4 then takes 5% longer.
template <class Isa, class Word>
PQBATCH_INLINE void round_in_registers(const Word* in, Word* out, std::uint64_t constant) {
  if constexpr (Isa::kHasTernaryLogic && !std::is_integral_v<Word>) {
    Word parity[5];
    PQBATCH_UNROLL
    for (int x = 0; x < 5; ++x) {
      parity[x] = Isa::xor3(Isa::xor3(in[x], in[x + 5], in[x + 10]), in[x + 15], in[x + 20]);
    }
    round(in, out, parity, constant);
  } else {
    round(in, out, constant);
  }
}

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

template <class Isa, std::size_t Lanes>
PQBATCH_INLINE void permute_plainly(State<Lanes>& state) {
  if constexpr (kLivesInMemory<Isa, Lanes>) {
    permute_in_memory<Isa>(state);
  } else {
    static constexpr RoundConstants kConstants = round_constants();
    State<Lanes> even = state;
    State<Lanes> odd;
    for (std::size_t i = 0; i < kRounds; i += 2) {
      round_in_registers<Isa>(even.words, odd.words, kConstants.of_round[i]);
      round_in_registers<Isa>(odd.words, even.words, kConstants.of_round[i + 1]);
    }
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
