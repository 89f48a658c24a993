// The carry chains of WordArithmetic, in plain C++.
#pragma once

#include "batching/base/vector.h"
#include "batching/integers/integer.h"
#include "batching/isa/portable.h"

namespace pqbatch::sidh {

struct PortableWords {
  using Isa = Portable;
  static constexpr std::size_t kMaxRow = 32;
  // The most words for which the registers have room for both the window and `a`.
  static constexpr std::size_t kMaxHeld = 0;

  // Adds a * b to the Size words of `window`, and `addend` too if Adds is 1. Then shifts the lowest
  // word out, as the result.
  template <std::size_t Size, int Adds>
  static PQBATCH_INLINE Word row(Word* window, const Word* a, Word b, const Word& addend) {
    Word lowest = window[0];
    Word carry = multiply_add(lowest, a[0], b, Adds != 0 ? addend : 0);
    PQBATCH_UNROLL
    for (std::size_t i = 1; i < Size; ++i) {
      window[i - 1] = window[i];
      carry = multiply_add(window[i - 1], a[i], b, carry);
    }
    window[Size - 1] = carry;
    return lowest;
  }

  // r = a + b; returns the carry.
  template <std::size_t Size>
  static PQBATCH_INLINE Word add(Word* r, const Word* a, const Word* b) {
    Word carry = 0;
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < Size; ++i) {
      Word sum = a[i];
      const Word first = overflow(sum, b[i]);
      carry = first + overflow(sum, carry);
      r[i] = sum;
    }
    return carry;
  }

  // r = a - b + c, mod 2^(64 Size).
  template <std::size_t Size>
  static PQBATCH_INLINE void subtract_add(Word* r, const Word* a, const Word* b, const Word* c) {
    Word carry = 1;
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < Size; ++i) {
      Word sum = a[i];
      Word carries = overflow(sum, ~b[i]);
      carries += overflow(sum, c[i]);
      carry = carries + overflow(sum, carry);
      r[i] = sum;
    }
  }

  // r = 2 cross + the sum of a[i]^2 2^(128 i), in 2 Size words.
  template <std::size_t Size>
  static PQBATCH_INLINE void double_add_squares(Word* r, const Word* cross, const Word* a) {
    Word carry = 0;
    Word below = 0;
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < Size; ++i) {
      Word low = cross[2 * i] << 1 | below >> 63;
      below = cross[2 * i + 1];
      Word high = below << 1 | cross[2 * i] >> 63;
      carry = overflow(high, multiply_add(low, a[i], a[i], carry));
      r[2 * i] = low;
      r[2 * i + 1] = high;
    }
  }

 private:
  // Compilers make better code of this than of sums of double words.
  static PQBATCH_INLINE Word overflow(Word& sum, Word term) {
    sum += term;
    return static_cast<Word>(sum < term);
  }

  // low += a b + c; returns the high word, which cannot overflow.
  static PQBATCH_INLINE Word multiply_add(Word& low, Word a, Word b, Word c) {
    const DoubleWord product = DoubleWord{a} * b;
    const Word high = static_cast<Word>(product >> 64) + overflow(low, static_cast<Word>(product));
    return high + overflow(low, c);
  }
};

}  // namespace pqbatch::sidh
