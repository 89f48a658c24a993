// Keccak-f[1600] with AVX-512, in place in the registers, at any width. Constant time.
//
// The state and a round's temporaries fill the 32 registers exactly, and compilers reorder the
// plain round until it spills. So r[k] stands for one register throughout, as in arm.h, and every
// instruction is written out, in order.
#pragma once

#include "batching/base/unrolled.h"
#include "batching/base/vector.h"
#include "batching/keccak/registers.h"
#include "batching/keccak/round.h"

namespace pqbatch::keccak::avx512 {

// The register of a word. Each row of a round's output takes the registers of its own five sources,
// in the order that lets a second round bring every word home: while they are swapped, word (x, y)
// is in the register of the source of word (2(x - y) mod 5, y).
constexpr int place(int word, bool swapped) {
  return swapped ? source_of(word / 5 * 5 + 2 * (word % 5 + 5 - word / 5) % 5) : word;
}

// The word that is to be where the source of `word` is now. It is of the same row.
constexpr int successor(int word, bool swapped) {
  int next = word / 5 * 5;
  while (place(next, !swapped) != place(source_of(word), swapped)) {
    ++next;
  }
  return next;
}

// Word is a vector of 2, 4 or 8 lanes. Swapped says where the words are before the round.
template <class Word, bool Swapped>
class Round {
 public:
  // 95 operations, and 15 copies. Adding theta with three-input XORs would save five, but that goes
  // by columns and holds up the rows.
  static PQBATCH_INLINE void apply(Word (&r)[kRegisters], const std::uint64_t& constant) {
    for_each<5>(PQBATCH_STEP(x) {
      copy(r[kParity + x], r[before(x)]);
      logic<kXor>(r[kParity + x], r[before(x + 5)], r[before(x + 10)]);
    });
    for_each<5>(
        PQBATCH_STEP(x) { logic<kXor>(r[kParity + x], r[before(x + 15)], r[before(x + 20)]); });
    for_each<5>(PQBATCH_STEP(i) {
      constexpr int kX = kThetaOrder[i];
      rotate<kTheta[kX], kParity + (kX + 1) % 5, 1>(r);
      exclusive_or<kTheta[kX], kTheta[kX], kParity + (kX + 4) % 5>(r);
    });
    // Row y + 1 is moved before the chi of row y, so that chi never waits for a rotation.
    move_row<0>(r);
    for_each<5>(PQBATCH_STEP(y) {
      if constexpr (y < 4) {
        move_row<y + 1>(r);
      }
      chi<y>(r);
      if constexpr (y == 0) {
        __asm__ volatile("vpbroadcastq %1, %0" : "+v"(r[kFreeAfterTheta[0]]) : "m"(constant));
        exclusive_or<0, 0, kFreeAfterTheta[0]>(r);
      }
    });
  }

 private:
  static constexpr int kXor = 0b10010110;  // a ^ b ^ c
  static constexpr int kChi = 0b11010010;  // a ^ (~b & c)

  static constexpr int before(int word) { return place(word, Swapped); }
  static constexpr int after(int word) { return place(word, !Swapped); }

  // Theta, rho and pi. Of a row's words, one stays in its register, and four are a cycle.
  template <int Y>
  static PQBATCH_INLINE void move_row(Word (&r)[kRegisters]) {
    constexpr int kStays = 5 * Y + 2 * Y % 5;
    constexpr int kFirst = 5 * Y + (kStays + 1) % 5;
    constexpr int kSecond = successor(kFirst, Swapped);
    constexpr int kThird = successor(kSecond, Swapped);
    constexpr int kFourth = successor(kThird, Swapped);
    static_assert(successor(kStays, Swapped) == kStays && successor(kFourth, Swapped) == kFirst);
    add_theta<kFirst, kFreeAfterTheta[0]>(r);
    add_theta<kSecond, after(kSecond)>(r);
    add_theta<kThird, after(kThird)>(r);
    add_theta<kFourth, after(kFourth)>(r);
    add_theta<kStays, after(kStays)>(r);
    for_each<5>(PQBATCH_STEP(x) {
      constexpr int kWord = 5 * Y + x;
      if constexpr (kWord != 0) {
        rotate<after(kWord), kWord == kFirst ? kFreeAfterTheta[0] : after(kWord), rho_of(kWord)>(r);
      }
    });
  }

  // Register To becomes the source of word W, with theta.
  template <int W, int To>
  static PQBATCH_INLINE void add_theta(Word (&r)[kRegisters]) {
    exclusive_or<To, before(source_of(W)), kTheta[source_of(W) % 5]>(r);
  }

  // The last two words need the first two as they were.
  template <int Y>
  static PQBATCH_INLINE void chi(Word (&r)[kRegisters]) {
    constexpr auto kOperand = [](int x) {
      return x < 5 ? after(5 * Y + x) : kFreeAfterTheta[x - 5];
    };
    copy(r[kFreeAfterTheta[0]], r[kOperand(0)]);
    copy(r[kFreeAfterTheta[1]], r[kOperand(1)]);
    for_each<5>(
        PQBATCH_STEP(x) { logic<kChi>(r[kOperand(x)], r[kOperand(x + 1)], r[kOperand(x + 2)]); });
  }

  static PQBATCH_INLINE void copy(Word& r, const Word& a) {
    __asm__ volatile("vmovdqa64 %1, %0" : "+v"(r) : "v"(a));
  }

  // An operand that is also the destination is named once, or gcc copies it.
  template <int To, int A, int B>
  static PQBATCH_INLINE void exclusive_or(Word (&r)[kRegisters]) {
    if constexpr (To == A) {
      __asm__ volatile("vpxorq %1, %0, %0" : "+v"(r[To]) : "v"(r[B]));
    } else {
      __asm__ volatile("vpxorq %2, %1, %0" : "+v"(r[To]) : "v"(r[A]), "v"(r[B]));
    }
  }

  template <int To, int A, int Bits>
  static PQBATCH_INLINE void rotate(Word (&r)[kRegisters]) {
    if constexpr (To == A) {
      __asm__ volatile("vprolq %1, %0, %0" : "+v"(r[To]) : "i"(Bits));
    } else {
      __asm__ volatile("vprolq %2, %1, %0" : "+v"(r[To]) : "v"(r[A]), "i"(Bits));
    }
  }

  template <int Table>
  static PQBATCH_INLINE void logic(Word& a, const Word& b, const Word& c) {
    __asm__ volatile("vpternlogq %3, %2, %1, %0" : "+v"(a) : "v"(b), "v"(c), "i"(Table));
  }
};

// Rounds `first` to end - 1, which are an even number.
template <class Word>
PQBATCH_INLINE void rounds(Word* words, std::size_t first, std::size_t end) {
  static constexpr RoundConstants kConstants = round_constants();
  Word r[kRegisters] = {};
  for_each<kWords>(PQBATCH_STEP(w) { r[w] = words[w]; });
  PQBATCH_NO_UNROLL
  for (std::size_t i = first; i < end; i += 2) {
    Round<Word, false>::apply(r, kConstants.of_round[i]);
    Round<Word, true>::apply(r, kConstants.of_round[i + 1]);
  }
  for_each<kWords>(PQBATCH_STEP(w) { words[w] = r[w]; });
}

}  // namespace pqbatch::keccak::avx512
