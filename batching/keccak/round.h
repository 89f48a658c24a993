// One round of Keccak-f[1600] (FIPS 202, section 3), over any word type: std::uint64_t, or a
// vector of them holding independent states. Word x + 5y is the standard's lane (x, y).
// Free of vector types and of tables in memory, so that device code can use it too.
#pragma once

#include <cstddef>
#include <cstdint>

#include "batching/base/inline.h"

namespace pqbatch::keccak {

constexpr std::size_t kWords = 25;
constexpr std::size_t kRounds = 24;

struct RoundConstants {
  std::uint64_t of_round[kRounds];
};

// Algorithms 5 and 6: bit 2^j - 1 of each constant is the next output of an 8-bit LFSR.
PQBATCH_INLINE constexpr RoundConstants round_constants() {
  RoundConstants constants{};
  unsigned lfsr = 1;
  for (std::uint64_t& constant : constants.of_round) {
    for (unsigned j = 0; j < 7; ++j) {
      constant |= std::uint64_t{lfsr & 1U} << ((1U << j) - 1);
      lfsr = (lfsr << 1U) ^ ((lfsr >> 7U) * 0x171);
    }
  }
  return constants;
}

// Algorithm 2: how far rho rotates word (x, y).
PQBATCH_INLINE constexpr int rho_offset(int x, int y) {
  int walk_x = 1;
  int walk_y = 0;
  for (int t = 0; t < 24; ++t) {
    if (walk_x == x && walk_y == y) {
      return (t + 1) * (t + 2) / 2 % 64;
    }
    const int next_y = (2 * walk_x + 3 * walk_y) % 5;
    walk_x = walk_y;
    walk_y = next_y;
  }
  return 0;
}

// The word whose value comes to this one, by pi.
PQBATCH_INLINE constexpr int source_of(int word) {
  return (word % 5 + 3 * (word / 5)) % 5 + 5 * (word % 5);
}

// How far that value is rotated on its way.
PQBATCH_INLINE constexpr int rho_of(int word) {
  return rho_offset(source_of(word) % 5, source_of(word) / 5);
}

// The parts of a round whose best form depends on the machine. One with better ways passes its own.
struct PlainParts {
  // One more word in a column's parity. A machine may hold the compiler to this order.
  template <class Word>
  static PQBATCH_INLINE Word sum(Word parity, Word word) {
    return parity ^ word;
  }

  template <unsigned Bits, class Word>
  static PQBATCH_INLINE Word rotate_left(Word word) {
    if constexpr (Bits == 0) {
      return word;
    } else {
      return (word << Bits) | (word >> (64 - Bits));
    }
  }
};

// Theta's sum, rho and pi for the word that lands at (X, Y).
template <int X, int Y, class Parts, class Word>
PQBATCH_INLINE Word moved_word(const Word* in, const Word* theta) {
  constexpr int kFrom = source_of(X + 5 * Y);
  return Parts::template rotate_left<rho_of(X + 5 * Y)>(in[kFrom] ^ theta[kFrom % 5]);
}

// Row Y of the round's output, which also joins the parities of its columns.
template <int Y, class Parts, class Word>
PQBATCH_INLINE void output_row(const Word* in, const Word* theta, std::uint64_t constant, Word* out,
                               Word* parity) {
  const Word b[5] = {moved_word<0, Y, Parts>(in, theta), moved_word<1, Y, Parts>(in, theta),
                     moved_word<2, Y, Parts>(in, theta), moved_word<3, Y, Parts>(in, theta),
                     moved_word<4, Y, Parts>(in, theta)};
  PQBATCH_UNROLL
  for (int x = 0; x < 5; ++x) {
    Word word = b[x] ^ (~b[(x + 1) % 5] & b[(x + 2) % 5]);  // chi
    if (x == 0 && Y == 0) {
      word ^= constant;  // iota
    }
    out[x + 5 * Y] = word;
    parity[x] = Y == 0 ? word : Parts::sum(parity[x], word);
  }
}

template <class Word>
PQBATCH_INLINE void column_parities(const Word* in, Word* parity) {
  PQBATCH_UNROLL
  for (int x = 0; x < 5; ++x) {
    parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
  }
}

// `in` and `out` are 25 words each and must not overlap. The five words of `parity` are those of
// `in`, and become those of `out`: a state that lives in memory is then read once. Constant time.
template <class Parts = PlainParts, class Word>
PQBATCH_INLINE void round(const Word* in, Word* out, Word* parity, std::uint64_t constant) {
  Word theta[5];
  PQBATCH_UNROLL
  for (int x = 0; x < 5; ++x) {
    theta[x] = parity[(x + 4) % 5] ^ Parts::template rotate_left<1>(parity[(x + 1) % 5]);
  }
  output_row<0, Parts>(in, theta, constant, out, parity);
  output_row<1, Parts>(in, theta, constant, out, parity);
  output_row<2, Parts>(in, theta, constant, out, parity);
  output_row<3, Parts>(in, theta, constant, out, parity);
  output_row<4, Parts>(in, theta, constant, out, parity);
}

// The same round, for a state that stays in registers.
template <class Parts = PlainParts, class Word>
PQBATCH_INLINE void round(const Word* in, Word* out, std::uint64_t constant) {
  Word parity[5];
  column_parities(in, parity);
  round<Parts>(in, out, parity, constant);
}

}  // namespace pqbatch::keccak
