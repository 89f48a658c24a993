// Keccak-f[1600] on 64-bit ARM, in place in the registers. Constant time.
//
// A round has 25 words and 7 temporaries, which fills the vector registers exactly, and compilers
// do not find that allocation. So r[k] stands for one register throughout, and every instruction
// is written out, in order, with its destination tied.
#pragma once

#include "batching/base/unrolled.h"
#include "batching/isa/neon.h"
#include "batching/keccak/registers.h"
#include "batching/keccak/round.h"

namespace pqbatch::keccak::arm {

// Where a word waits for chi. The first two of each row wait in the next row's registers, so that
// chi can write every result to its own register while it still needs those two.
constexpr int waiting_place(int word) {
  return word % 5 >= 2 ? word : word < 20 ? word + 5 : kFreeAfterTheta[word % 5];
}

// The order in which words move there: each frees the register that the next one needs. The two
// chains end by freeing registers 1 and 0. Word 1 stays where its source is, and goes last.
struct MoveOrder {
  int words[kWords]{};

  constexpr MoveOrder() {
    int count = 0;
    for (int vacant : kFreeAfterTheta) {
      while (vacant > 1) {
        int word = 0;
        while (waiting_place(word) != vacant) {
          ++word;
        }
        words[count++] = word;
        vacant = source_of(word);
      }
    }
    words[count] = 1;
  }
};
constexpr MoveOrder kMoveOrder;
static_assert(kMoveOrder.words[kWords - 1] == 1 && waiting_place(1) == source_of(1));

// Five parities, five of theta's sums, 25 moves, 25 words of chi, and iota.
constexpr int kSteps = 61;

// A Unit has parity, theta, move, chi and iota for one kind of register. The last three may
// overwrite their last argument.
template <class Unit, int Step, class Word>
PQBATCH_INLINE void step(Word (&r)[kRegisters], const std::uint64_t* constant) {
  if constexpr (Step < 5) {
    Unit::template parity<Step>(r[kParity + Step], r);
  } else if constexpr (Step < 10) {
    constexpr int kX = kThetaOrder[Step - 5];
    Unit::template theta<kX>(r[kTheta[kX]], r[kParity + (kX + 4) % 5], r[kParity + (kX + 1) % 5]);
  } else if constexpr (Step < 35) {
    constexpr int kWord = kMoveOrder.words[Step - 10];
    constexpr int kFrom = source_of(kWord);
    Word& spare = r[kWord == 1 ? 0 : kFrom];
    Unit::template move<kWord>(r[waiting_place(kWord)], r[kFrom], r[kTheta[kFrom % 5]], spare);
  } else if constexpr (Step < 60) {
    constexpr int kWord = Step - 35;
    constexpr int kNext = kWord / 5 * 5 + (kWord + 1) % 5;
    constexpr int kAfter = kWord / 5 * 5 + (kWord + 2) % 5;
    Unit::template chi<kWord, kNext, kAfter>(r[kWord], r[waiting_place(kWord)],
                                             r[waiting_place(kNext)], r[waiting_place(kAfter)],
                                             r[kTheta[kWord % 2]]);
  } else {
    Unit::iota(r[0], constant, r[kTheta[0]]);
  }
}

// Two states, in 160 instructions a round.
struct NeonUnit {
  using Word = Vector<std::uint64_t, 2>;

  template <int X>
  static PQBATCH_INLINE void parity(Word& r, const Word* a) {
    exclusive_or(r, a[X], a[X + 5]);
    exclusive_or(r, r, a[X + 10]);
    exclusive_or(r, r, a[X + 15]);
    exclusive_or(r, r, a[X + 20]);
  }

  template <int X>
  static PQBATCH_INLINE void theta(Word& r, const Word& left, const Word& right) {
    rotate<1>(r, right);
    exclusive_or(r, r, left);
  }

  template <int To>
  static PQBATCH_INLINE void move(Word& r, const Word& a, const Word& theta, Word& spare) {
    if constexpr (rho_of(To) == 0) {
      exclusive_or(r, a, theta);
    } else {
      exclusive_or(spare, a, theta);
      rotate<rho_of(To)>(r, spare);
    }
  }

  template <int, int, int>
  static PQBATCH_INLINE void chi(Word& r, const Word& a, const Word& b, const Word& c,
                                 Word& spare) {
    __asm__ volatile("bic %0.16b, %1.16b, %2.16b" : "+w"(spare) : "w"(c), "w"(b));
    exclusive_or(r, a, spare);
  }

  static PQBATCH_INLINE void iota(Word& r, const std::uint64_t* constant, Word& spare) {
    __asm__ volatile("ld1r {%0.2d}, %1" : "+w"(spare) : "Q"(*constant));
    exclusive_or(r, r, spare);
  }

 protected:
  static PQBATCH_INLINE void exclusive_or(Word& r, const Word& a, const Word& b) {
    __asm__ volatile("eor %0.16b, %1.16b, %2.16b" : "+w"(r) : "w"(a), "w"(b));
  }

 private:
  // More pipes add than shift.
  template <int Bits>
  static PQBATCH_INLINE void rotate(Word& r, const Word& a) {
    if constexpr (Bits == 1) {
      __asm__ volatile("add %0.2d, %1.2d, %1.2d" : "+w"(r) : "w"(a));
    } else {
      __asm__ volatile("shl %0.2d, %1.2d, %2" : "+w"(r) : "w"(a), "i"(Bits));
    }
    __asm__ volatile("sri %0.2d, %1.2d, %2" : "+w"(r) : "w"(a), "i"(64 - Bits));
  }
};

// Two states, in 67.
struct Sha3Unit : NeonUnit {
  template <int X>
  static PQBATCH_INLINE void parity(Word& r, const Word* a) {
    three_way(r, a[X], a[X + 5], a[X + 10]);
    three_way(r, r, a[X + 15], a[X + 20]);
  }

  template <int X>
  static PQBATCH_INLINE void theta(Word& r, const Word& left, const Word& right) {
    __asm__ volatile("rax1 %0.2d, %1.2d, %2.2d" : "+w"(r) : "w"(left), "w"(right));
  }

  template <int To>
  static PQBATCH_INLINE void move(Word& r, const Word& a, const Word& theta, Word& /*spare*/) {
    if constexpr (rho_of(To) == 0) {
      exclusive_or(r, a, theta);
    } else {
      constexpr int kRight = 64 - rho_of(To);
      __asm__ volatile("xar %0.2d, %1.2d, %2.2d, %3" : "+w"(r) : "w"(a), "w"(theta), "i"(kRight));
    }
  }

  template <int, int, int>
  static PQBATCH_INLINE void chi(Word& r, const Word& a, const Word& b, const Word& c,
                                 Word& /*spare*/) {
    __asm__ volatile("bcax %0.16b, %1.16b, %2.16b, %3.16b" : "+w"(r) : "w"(a), "w"(c), "w"(b));
  }

 private:
  static PQBATCH_INLINE void three_way(Word& r, const Word& a, const Word& b, const Word& c) {
    __asm__ volatile("eor3 %0.16b, %1.16b, %2.16b, %3.16b" : "+w"(r) : "w"(a), "w"(b), "w"(c));
  }
};

// One state in the general registers, in 102 and a few to spill, for there are only 31 of those.
// No word is rotated by rho. Each owes a rotation to the left, known when compiling, and the
// instruction that reads it makes up the difference to its other operand for nothing.
struct ScalarUnit {
  using Word = std::uint64_t;

  // The parity of column x owes what its word from column 0 does. Theta's sum owes what its left
  // parity does; only that of column 0 is paid, which keeps the debts the same in every round.
  static constexpr int owed_by_parity(int x) { return rho_offset(0, x); }
  static constexpr int owed_by_theta(int x) { return x == 0 ? 0 : owed_by_parity(x - 1); }
  static constexpr int owed(int word) { return owed_by_theta(source_of(word) % 5) + rho_of(word); }

  template <int W>
  static PQBATCH_INLINE Word borrow(Word word) {
    return PlainParts::rotate_left<-owed(W) & 63>(word);
  }

  template <int W>
  static PQBATCH_INLINE Word repay(Word word) {
    return PlainParts::rotate_left<owed(W) & 63>(word);
  }

  template <int X>
  static PQBATCH_INLINE void parity(Word& r, const Word* a) {
    constexpr int kFirst = X + 5 * (3 * X % 5);
    static_assert(source_of(kFirst) % 5 == 0 && owed(kFirst) == owed_by_parity(X));
    Word sum = a[kFirst];
    for_each<4>(PQBATCH_STEP(k) {
      constexpr int kWord = (kFirst + 5 + 5 * k) % 25;
      sum = exclusive_or<owed(kWord) - owed(kFirst)>(sum, a[kWord]);
    });
    r = sum;
  }

  template <int X>
  static PQBATCH_INLINE void theta(Word& r, const Word& left, const Word& right) {
    constexpr int kLeft = owed_by_parity((X + 4) % 5);
    r = exclusive_or<owed_by_parity((X + 1) % 5) + 1 - kLeft>(left, right);
    r = PlainParts::rotate_left<kLeft - owed_by_theta(X)>(r);
  }

  template <int To>
  static PQBATCH_INLINE void move(Word& r, const Word& a, const Word& theta, Word& /*spare*/) {
    constexpr int kFrom = source_of(To);
    constexpr int kBits = owed(kFrom) - owed_by_theta(kFrom % 5);
    if constexpr (waiting_place(To) < kParity) {
      exclusive_or_into<kBits>(r, theta, a);
    } else {
      r = exclusive_or<kBits>(theta, a);
    }
  }

  template <int A, int B, int C>
  static PQBATCH_INLINE void chi(Word& r, const Word& a, const Word& b, const Word& c,
                                 Word& /*spare*/) {
    constexpr int kRight = (owed(C) - owed(B)) & 63;
    Word masked;
    __asm__ volatile("bic %0, %1, %2, ror %3" : "=r"(masked) : "r"(c), "r"(b), "i"(kRight));
    exclusive_or_into<owed(C) - owed(A)>(r, a, masked);
  }

  static PQBATCH_INLINE void iota(Word& r, const std::uint64_t* constant, Word& /*spare*/) {
    static_assert(owed(0) == 0);
    r ^= *constant;
  }

 private:
  // a ^ (b rotated left).
  template <int Bits>
  static PQBATCH_INLINE Word exclusive_or(Word a, Word b) {
    Word r;
    __asm__ volatile("eor %0, %1, %2, ror %3" : "=r"(r) : "r"(a), "r"(b), "i"(-Bits & 63));
    return r;
  }

  template <int Bits>
  static PQBATCH_INLINE void exclusive_or_into(Word& r, Word a, Word b) {
    __asm__ volatile("eor %0, %1, %2, ror %3" : "+r"(r) : "r"(a), "r"(b), "i"(-Bits & 63));
  }
};

constexpr RoundConstants kConstants = round_constants();

// read(w) gives word w, and write(w, value) takes it back; w is a constant.
template <class Unit, class Read, class Write>
PQBATCH_INLINE void permute(Read read, Write write) {
  typename Unit::Word r[kRegisters] = {};
  for_each<kWords>(PQBATCH_STEP(w) { r[w] = read(w); });
  PQBATCH_NO_UNROLL
  for (const std::uint64_t& constant : kConstants.of_round) {
    for_each<kSteps>(PQBATCH_STEP(s) { step<Unit, s>(r, &constant); });
  }
  for_each<kWords>(PQBATCH_STEP(w) { write(w, r[w]); });
}

template <class Isa>
using VectorUnit = std::conditional_t<Isa::kHasArmSha3, Sha3Unit, NeonUnit>;

// With the SHA-3 instructions, half of a vector beats the general registers.
template <class Isa>
PQBATCH_INLINE void permute(std::uint64_t (&words)[kWords]) {
  if constexpr (Isa::kHasArmSha3) {
    permute<Sha3Unit>([&](int w) { return Sha3Unit::Word{words[w], 0}; },
                      [&](int w, Sha3Unit::Word value) { words[w] = value[0]; });
  } else {
    permute<ScalarUnit>(
        [&](auto w) { return ScalarUnit::borrow<w>(words[w]); },
        [&](auto w, std::uint64_t value) { words[w] = ScalarUnit::repay<w>(value); });
  }
}

template <class Isa>
PQBATCH_INLINE void permute(NeonUnit::Word (&words)[kWords]) {
  permute<VectorUnit<Isa>>([&](int w) { return words[w]; },
                           [&](int w, NeonUnit::Word value) { words[w] = value; });
}

// Four states keep both kinds of pipe busy (Becker and Kannwischer, Indocrypt 2022). Two are in the
// vectors, and beside each half of their rounds another goes through all of its own.
template <class Isa>
PQBATCH_INLINE void permute(Vector<std::uint64_t, 4> (&words)[kWords]) {
  auto* const bytes = reinterpret_cast<std::uint8_t*>(words);
  NeonUnit::Word pair[kRegisters] = {};
  for_each<kWords>(PQBATCH_STEP(w) { pair[w] = load<NeonUnit::Word>(bytes + 32 * w); });
  const std::uint64_t* pair_constant = kConstants.of_round;
  PQBATCH_NO_UNROLL
  for (std::uint8_t* lane = bytes + 16; lane < bytes + 32; lane += 8) {
    std::uint64_t r[kRegisters] = {};
    for_each<kWords>(
        PQBATCH_STEP(w) { r[w] = ScalarUnit::borrow<w>(load<std::uint64_t>(lane + 32 * w)); });
    PQBATCH_NO_UNROLL
    for (std::size_t round = 0; round < kRounds; round += 2, ++pair_constant) {
      for_each<2 * kSteps>(PQBATCH_STEP(s) {
        if constexpr (s % 2 == 0) {
          step<VectorUnit<Isa>, s / 2>(pair, pair_constant);
        }
        step<ScalarUnit, s % kSteps>(r, kConstants.of_round + round + s / kSteps);
      });
    }
    for_each<kWords>(PQBATCH_STEP(w) { store(lane + 32 * w, ScalarUnit::repay<w>(r[w])); });
  }
  for_each<kWords>(PQBATCH_STEP(w) { store(bytes + 32 * w, pair[w]); });
}

}  // namespace pqbatch::keccak::arm
