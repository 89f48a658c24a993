// Keccak-f[1600] on several independent states, one in each 64-bit lane.
#pragma once

#include "batching/keccak_round.h"
#include "batching/vector.h"
#ifdef __aarch64__
#include "batching/keccak_arm.h"
#endif

namespace pqbatch::keccak {

// Word w of state i is words[w][i]; with one lane, words[w].
template <std::size_t Lanes>
struct State {
  using Word = Vector<std::uint64_t, Lanes>;
  Word words[kWords];
};

// AVX2 has no rotation, and fewer units that shift than that add or move bytes.
struct ByteRotation {
  template <unsigned Bytes>
  struct Left {
    static constexpr std::size_t source(std::size_t i, std::size_t /*bytes*/) {
      return i - i % 8 + (i - Bytes) % 8;
    }
  };

  template <unsigned Bits, class Word>
  static PQBATCH_INLINE Word left(Word word) {
    if constexpr (Bits % 8 == 0) {
      return shuffle<std::uint8_t, Left<Bits / 8>>(word, word);
    } else {
      return ShiftRotation::left<Bits>(word);
    }
  }
};

// A round of a state that stays in registers. With AVX-512 the parities take three-input XORs,
// which compilers do not find. Adding theta with them too would save 5 of 95 instructions, but it
// goes by columns, and holds up the rows: Zen 4 then takes 5% longer.
template <class Isa, class Word>
PQBATCH_INLINE void round_in_registers(const Word* in, Word* out, std::uint64_t constant) {
  if constexpr (Isa::kVectorBytes == 64 && sizeof(Word) > 8) {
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
PQBATCH_INLINE void permute_plainly(State<Lanes>& state) {
  using Word = typename State<Lanes>::Word;
  static constexpr RoundConstants kConstants = round_constants();
  if constexpr (Lanes > 1 && Isa::kRegisters < kWords) {
    // Between two copies in memory, which is faster than leaving the compiler to spill.
    using Rotation = std::conditional_t<Isa::kVectorBytes == 32, ByteRotation, ShiftRotation>;
    State<Lanes> other;
    Word* in = state.words;
    Word* out = other.words;
    Word parity[5];
    column_parities(in, parity);
    PQBATCH_NO_UNROLL
    for (const std::uint64_t constant : kConstants.of_round) {
      round<Rotation>(in, out, parity, constant);
      std::swap(in, out);
    }
  } else {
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
#ifdef __aarch64__
template <class Isa>
constexpr bool kHasOwnCode = std::is_base_of_v<Neon, Isa>;
#else
template <class Isa>
constexpr bool kHasOwnCode = false;
#endif

// Constant time.
template <class Isa, std::size_t Lanes>
PQBATCH_NOINLINE void permute(State<Lanes>& state) {
#ifdef __aarch64__
  if constexpr (kHasOwnCode<Isa>) {
    arm::permute<Isa>(state.words);
  } else {
    permute_plainly<Isa>(state);
  }
#else
  permute_plainly<Isa>(state);
#endif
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
}

}  // namespace pqbatch::keccak
