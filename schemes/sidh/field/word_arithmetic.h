// Multi-precision arithmetic on one value in 64-bit words, with Montgomery's radix R = 2^(64 n).
//
// An arithmetic knows integers, and the field on top of it keeps them in range. Limbs hold a value
// below R, and Wide one below R^2. All is constant time. A result may be an operand of its type.
#pragma once

#include "batching/arithmetic/quadratic_field.h"
#include "schemes/sidh/field/primes.h"

namespace pqbatch::sidh {

template <class P, class Chains>
struct WordArithmetic {
  using Prime = P;
  using Isa = typename Chains::Isa;
  using Number = typename Prime::Number;
  using Scalar = WordArithmetic;  // the fastest arithmetic for one value
  static constexpr std::size_t kLanes = 1;
  static constexpr std::size_t kLimbs = Prime::kWords;
  static constexpr std::size_t kRadixBits = 64 * kLimbs;

  using Limbs = Number;
  using Wide = Integer<2 * kLimbs>;
  using Constant = Number;  // one value, whatever the lanes

  static constexpr Constant constant(const Number& x) { return x; }
  static PQBATCH_INLINE void broadcast(Limbs& r, const Constant& x) { r = x; }
  static PQBATCH_INLINE void first_lane(Constant& r, const Limbs& x) { r = x; }
  static PQBATCH_INLINE void pack(Limbs& r, const Number (&lanes)[1]) { r = lanes[0]; }
  static PQBATCH_INLINE Number lane(const Limbs& x, std::size_t /*lane*/) { return x; }

  // Returns the carry.
  static PQBATCH_INLINE Word add(Limbs& r, const Limbs& a, const Limbs& b) {
    return Chains::template add<kLimbs>(r.words, a.words, b.words);
  }

  // r = a - b + c.
  static PQBATCH_INLINE void subtract_add(Limbs& r, const Limbs& a, const Limbs& b,
                                          const Constant& c) {
    Chains::template subtract_add<kLimbs>(r.words, a.words, b.words, c.words);
  }

  static PQBATCH_INLINE LaneMask lanes_equal_to(const Limbs& a, const Constant& c) {
    Word difference = 0;
    for (std::size_t i = 0; i < kLimbs; ++i) {
      difference |= a.words[i] ^ c.words[i];
    }
    return is_zero(difference);
  }

  static PQBATCH_INLINE void select(Limbs& r, LaneMask lanes, const Limbs& if_set,
                                    const Limbs& if_clear) {
    r.replace(0 - (lanes & 1), if_set, if_clear);
  }

  static PQBATCH_NOINLINE void product(Wide& r, const Limbs& a, const Limbs& b) {
    rows<0>(r, a, b, r);
  }

  // r = a b + c, where r is not c.
  static PQBATCH_NOINLINE void product_add(Wide& r, const Limbs& a, const Limbs& b, const Wide& c) {
    rows<1>(r, a, b, c);
    Chains::template add<kLimbs>(r.words + kLimbs, r.words + kLimbs, c.words + kLimbs);
  }

  // The products of two different words are made once, and doubled.
  static PQBATCH_NOINLINE void square(Wide& r, const Limbs& a) {
    Wide cross;
    if constexpr (kLimbs <= Chains::kMaxRow + 1) {
      triangle<kLimbs>(cross.words, a.words);
    } else {
      constexpr std::size_t kLow = kLimbs / 2;
      constexpr std::size_t kHigh = kLimbs - kLow;
      const Word zeros[kHigh] = {};
      Word block[kLimbs + kHigh];
      sweep<kHigh, kLow, 0>(block, a.words + kLow, a.words, a.words);
      spill<kHigh>(block + kLimbs, zeros);
      triangle<kLow>(cross.words, a.words);
      triangle<kHigh>(cross.words + 2 * kLow, a.words + kLow);
      Chains::template add<kLimbs + kHigh>(cross.words + kLow, cross.words + kLow, block);
    }
    Chains::template double_add_squares<kLimbs>(r.words, cross.words, a.words);
  }

  static PQBATCH_INLINE void sum_of_squares(Wide& r, const Limbs& a, const Limbs& b) {
    Wide other;
    square(r, a);
    square(other, b);
    Chains::template add<2 * kLimbs>(r.words, r.words, other.words);
  }

  // Montgomery's reduction: r = (t + q p) / R < t / R + p. Returns the carry, and spoils t.
  static PQBATCH_NOINLINE Word reduce(Limbs& r, Wide& t) {
    constexpr std::size_t kRow = kLimbs - kZeroWords;
    static_assert(kRow <= Chains::kMaxRow);
    Word window[kRow] = {};
    if constexpr (kZeroWords > 0) {
      // As p = -1 mod 2^64, each word of q is the lowest of t. Subtracting q clears those words,
      // and what is left to add is q (p + 1), of which the low words are zero.
      Word copy[kRow];
      const Word* const upper = held<kRow>(copy, opaque(Prime::kPlusOne).words + kZeroWords);
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < kLimbs; ++i) {
        const std::size_t at = i + kZeroWords;
        (at < kLimbs ? t.words[at] : r.words[at - kLimbs]) =
            // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it loses count of the rows
            Chains::template row<kRow, 1>(window, upper, t.words[i], t.words[at]);
      }
    } else {
      for (std::size_t i = 0; i < kLimbs; ++i) {
        const Word q = (t.words[i] + window[0]) * Prime::kNegatedInverse;
        Chains::template row<kRow, 1>(window, opaque(Prime::kValue).words, q, t.words[i]);
      }
    }
    spill<kRow>(r.words + kZeroWords, window);
    return Chains::template add<kRow>(r.words + kZeroWords, r.words + kZeroWords,
                                      t.words + kLimbs + kZeroWords);
  }

 private:
  static constexpr std::size_t kZeroWords = Prime::kPlusOne.trailing_zeros() / 64;

  template <std::size_t Size>
  static PQBATCH_INLINE void spill(Word* to, const Word* window) {
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < Size; ++i) {
      to[i] = concealed(window[i]);  // or they would be gathered into vectors first
    }
  }

  // The words of `a`, copied if they can stay in registers. The compiler would otherwise load them
  // again after every store, which for all it knows may have changed them.
  template <std::size_t Size>
  static PQBATCH_INLINE const Word* held(Word* copy, const Word* a) {
    if constexpr (Size <= Chains::kMaxHeld) {
      spill<Size>(copy, a);
      return copy;
    } else {
      return a;
    }
  }

  // r = a b, for Size words of a and Rows of b; plus Rows words of c if Adds is 1.
  template <std::size_t Size, std::size_t Rows, int Adds>
  static PQBATCH_INLINE void sweep(Word* r, const Word* a, const Word* b, const Word* c) {
    Word window[Size] = {};
    if constexpr (Size <= 8 || Size <= Chains::kMaxHeld) {
      Word copy[Size];
      const Word* const factor = held<Size>(copy, a);
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Rows; ++i) {
        r[i] = Chains::template row<Size, Adds>(window, factor, b[i], c[i]);
      }
    } else {  // the window is in memory anyway
      PQBATCH_NO_UNROLL
      for (std::size_t i = 0; i < Rows; ++i) {
        r[i] = Chains::template row<Size, Adds>(window, a, b[i], c[i]);
      }
    }
    spill<Size>(r + Rows, window);
  }

  // r = a b, plus the low half of c if Adds is 1. A row too long for the registers takes two
  // sweeps.
  template <int Adds>
  static PQBATCH_INLINE void rows(Wide& r, const Limbs& a, const Limbs& b, const Wide& c) {
    constexpr std::size_t kFirst = kLimbs <= Chains::kMaxRow ? kLimbs : kLimbs / 2;
    sweep<kFirst, kLimbs, Adds>(r.words, a.words, b.words, c.words);
    if constexpr (kFirst < kLimbs) {
      Word* const upper = r.words + kFirst;
      sweep<kLimbs - kFirst, kLimbs, 1>(upper, a.words + kFirst, b.words, upper);
    }
  }

  // The 2 Size words of the sum of a[i] a[j] 2^(64 (i + j)) over i < j.
  template <std::size_t Size>
  static PQBATCH_INLINE void triangle(Word* r, const Word* a) {
    Word window[Size] = {};
    r[0] = 0;
    r[2 * Size - 1] = 0;
    shrinking_rows<Size - 1>(r + 1, window, a);
  }

  template <std::size_t Size>
  static PQBATCH_INLINE void shrinking_rows(Word* r, Word* window, const Word* a) {
    if constexpr (Size > 0) {
      r[0] = Chains::template row<Size, 0>(window, a + 1, a[0], a[0]);
      r[1] = concealed(window[0]);
      shrinking_rows<Size - 1>(r + 2, window + 1, a + 1);
    }
  }
};

}  // namespace pqbatch::sidh
