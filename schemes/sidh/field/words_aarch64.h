// The carry chains of WordArithmetic on 64-bit ARM. Compilers do not keep a carry in its flag, so
// these are assembly. See PortableWords for what each does.
//
// An asm statement takes 30 operands, which is enough for a piece of 8 words. Longer numbers are
// cut into pieces, joined by a word in a register, which the trailing parameters pass on. Loads and
// stores are left to the compiler.
#pragma once

#include "batching/base/vector.h"
#include "batching/integers/integer.h"
#include "batching/isa/portable.h"

// clang-format off
// SIDH_UPPER_n(STEP) is STEP(i - 1, i) for each word i of n but the lowest.
#define SIDH_UPPER_1(STEP)
#define SIDH_UPPER_2(STEP) SIDH_UPPER_1(STEP) STEP(0, 1)
#define SIDH_UPPER_3(STEP) SIDH_UPPER_2(STEP) STEP(1, 2)
#define SIDH_UPPER_4(STEP) SIDH_UPPER_3(STEP) STEP(2, 3)
#define SIDH_UPPER_5(STEP) SIDH_UPPER_4(STEP) STEP(3, 4)
#define SIDH_UPPER_6(STEP) SIDH_UPPER_5(STEP) STEP(4, 5)
#define SIDH_UPPER_7(STEP) SIDH_UPPER_6(STEP) STEP(5, 6)
#define SIDH_UPPER_8(STEP) SIDH_UPPER_7(STEP) STEP(6, 7)

#define SIDH_FOR_SIZES(PIECE) \
  PIECE(1, 0) PIECE(2, 1) PIECE(3, 2) PIECE(4, 3) PIECE(5, 4) PIECE(6, 5) PIECE(7, 6) PIECE(8, 7)

#define SIDH_READS(below, i) , [a##i] "r"(a[i])
#define SIDH_WRITES(below, i) , [w##i] "=&r"(w[i])
#define SIDH_UPDATES(below, i) , [w##i] "+&r"(w[i])

#define SIDH_ADD(below, i) "adcs %[w" #i "], %[w" #i "], %[a" #i "]\n\t"
#define SIDH_SUBTRACT(below, i) "sbcs %[w" #i "], %[w" #i "], %[a" #i "]\n\t"
#define SIDH_SET_LOW(below, i) "mul %[w" #i "], %[a" #i "], %[b]\n\t"
#define SIDH_ADD_LOW(below, i) \
  "mul %[half], %[a" #i "], %[b]\n\t" \
  "adcs %[w" #i "], %[w" #i "], %[half]\n\t"

// The addend stands in for the high half of a product below the first. Without one, the chain
// starts a word later.
#define SIDH_START_HIGH ".if %c[adds]; adds %[w0], %[w0], %x[addend]; .endif\n\t"
#define SIDH_ADD_HIGH(below, i) \
  "umulh %[half], %[a" #below "], %[b]\n\t" \
  ".if %c[adds] + " #below "; adcs %[w" #i "], %[w" #i "], %[half]\n\t" \
  ".else; adds %[w" #i "], %[w" #i "], %[half]; .endif\n\t"
#define SIDH_END_HIGH(last) \
  ".if %c[adds] + " #last "; adc %[top], %[top], xzr; .endif"

#define SIDH_FACTORS(size) \
  [b] "r"(b), [addend] "rZ"(Adds != 0 ? addend : 0), [adds] "i"(Adds), \
  [a0] "r"(a[0]) SIDH_UPPER_##size(SIDH_READS)

#define SIDH_MULTIPLY(size, last) \
  if constexpr (Size == (size)) { \
    __asm__(SIDH_SET_LOW(, 0) \
            SIDH_UPPER_##size(SIDH_SET_LOW) \
            "umulh %[top], %[a" #last "], %[b]\n\t" \
            SIDH_START_HIGH \
            SIDH_UPPER_##size(SIDH_ADD_HIGH) \
            SIDH_END_HIGH(last) \
            : [top] "=&r"(top), [half] "=&r"(half) \
              SIDH_WRITES(, 0) SIDH_UPPER_##size(SIDH_WRITES) \
            : SIDH_FACTORS(size) \
            : "cc"); \
  }

#define SIDH_MULTIPLY_ADD(size, last) \
  if constexpr (Size == (size)) { \
    __asm__("mul %[half], %[a0], %[b]\n\t" \
            "adds %[w0], %[w0], %[half]\n\t" \
            SIDH_UPPER_##size(SIDH_ADD_LOW) \
            "umulh %[top], %[a" #last "], %[b]\n\t" \
            "adc %[top], %[top], xzr\n\t" \
            SIDH_START_HIGH \
            SIDH_UPPER_##size(SIDH_ADD_HIGH) \
            SIDH_END_HIGH(last) \
            : [top] "=&r"(top), [half] "=&r"(half) \
              SIDH_UPDATES(, 0) SIDH_UPPER_##size(SIDH_UPDATES) \
            : SIDH_FACTORS(size) \
            : "cc"); \
  }

#define SIDH_CHAIN(size, first, STEP) \
  if constexpr (Size == (size)) { \
    __asm__(".if %c[carries]; cmp %x[carry_in], #1\n\t" STEP(, 0) \
            ".else; " first " %[w0], %[w0], %[a0]; .endif\n\t" \
            SIDH_UPPER_##size(STEP) \
            "cset %[carry_out], cs" \
            : [carry_out] "=r"(carry) SIDH_UPDATES(, 0) SIDH_UPPER_##size(SIDH_UPDATES) \
            : [carry_in] "rZ"(carry), [carries] "i"(Carries) \
              SIDH_READS(, 0) SIDH_UPPER_##size(SIDH_READS) \
            : "cc"); \
  }
#define SIDH_SUM(size, last) SIDH_CHAIN(size, "adds", SIDH_ADD)
#define SIDH_DIFFERENCE(size, last) SIDH_CHAIN(size, "subs", SIDH_SUBTRACT)
// clang-format on

namespace pqbatch::sidh {

struct Aarch64Words {
  using Isa = Portable;
  static constexpr std::size_t kMaxRow = 32;
  static constexpr std::size_t kMaxHeld = 12;

  template <std::size_t Size, int Adds>
  static PQBATCH_INLINE Word row(Word* window, const Word* a, Word b, const Word& addend) {
    const Word top = multiply_add<Size, Adds>(window, a, b, addend);
    const Word lowest = window[0];
    PQBATCH_UNROLL
    for (std::size_t i = 1; i < Size; ++i) {
      window[i - 1] = window[i];
    }
    window[Size - 1] = top;
    return lowest;
  }

  template <std::size_t Size, int Carries = 0>
  static PQBATCH_INLINE Word add(Word* r, const Word* a, const Word* b, Word carry = 0) {
    constexpr std::size_t kNow = first_piece(Size);
    Word piece[kNow];
    copy<kNow>(piece, a);
    carry = add_piece<kNow, Carries>(piece, b, carry);
    copy<kNow>(r, piece);
    if constexpr (kNow < Size) {
      carry = add<Size - kNow, 1>(r + kNow, a + kNow, b + kNow, carry);
    }
    return carry;
  }

  template <std::size_t Size, int Carries = 0>
  static PQBATCH_INLINE void subtract_add(Word* r, const Word* a, const Word* b, const Word* c,
                                          Word no_borrow = 0, Word carry = 0) {
    constexpr std::size_t kNow = first_piece(Size);
    Word piece[kNow];
    copy<kNow>(piece, a);
    no_borrow = subtract_piece<kNow, Carries>(piece, b, no_borrow);
    carry = add_piece<kNow, Carries>(piece, c, carry);
    copy<kNow>(r, piece);
    if constexpr (kNow < Size) {
      subtract_add<Size - kNow, 1>(r + kNow, a + kNow, b + kNow, c + kNow, no_borrow, carry);
    }
  }

  template <std::size_t Size, int Carries = 0>
  static PQBATCH_INLINE void double_add_squares(Word* r, const Word* cross, const Word* a,
                                                Word below = 0, Word carry = 0) {
    constexpr std::size_t kNow = Size < kPiece / 2 ? Size : kPiece / 2;
    Word piece[2 * kNow];
    Word squares[2 * kNow];
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < 2 * kNow; ++i) {
      piece[i] = cross[i] << 1 | below >> 63;
      below = cross[i];
      squares[i] = static_cast<Word>(DoubleWord{a[i / 2]} * a[i / 2] >> (i % 2 * 64));
    }
    carry = add_piece<2 * kNow, Carries>(piece, squares, carry);
    copy<2 * kNow>(r, piece);
    if constexpr (kNow < Size) {
      double_add_squares<Size - kNow, 1>(r + 2 * kNow, cross + 2 * kNow, a + kNow, below, carry);
    }
  }

 private:
  static constexpr std::size_t kPiece = 8;

  static constexpr std::size_t first_piece(std::size_t size) {
    return size < kPiece ? size : kPiece;
  }

  template <std::size_t Size>
  static PQBATCH_INLINE void copy(Word* to, const Word* from) {
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < Size; ++i) {
      to[i] = from[i];
    }
  }

  // w += a b, and `addend` too if Adds is 1; returns the word above, which cannot overflow. The low
  // halves of the products take one chain and the high halves another: 4 Size + 1 + Adds
  // instructions.
  // A sweep's first row, where the compiler knows w to be zero, needs only the second chain.
  template <std::size_t Size, int Adds>
  static PQBATCH_INLINE Word multiply_add(Word* w, const Word* a, Word b, const Word& addend) {
    constexpr std::size_t kNow = first_piece(Size);
    if constexpr (kNow < Size) {
      const Word middle = multiply_add<kNow, Adds>(w, a, b, addend);
      return multiply_add<Size - kNow, 1>(w + kNow, a + kNow, b, middle);
    } else {
      Word any = 0;
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Size; ++i) {
        any |= w[i];
      }
      Word top;
      Word half;
      if (__builtin_constant_p(any) && any == 0) {
        SIDH_FOR_SIZES(SIDH_MULTIPLY)
      } else {
        SIDH_FOR_SIZES(SIDH_MULTIPLY_ADD)
      }
      return top;
    }
  }

  // w += a and w -= a. Each returns the flag C, which a subtraction clears if it borrows, and
  // continues from such a value if Carries is 1.
  template <std::size_t Size, int Carries>
  static PQBATCH_INLINE Word add_piece(Word* w, const Word* a, Word carry) {
    SIDH_FOR_SIZES(SIDH_SUM)
    return carry;
  }

  template <std::size_t Size, int Carries>
  static PQBATCH_INLINE Word subtract_piece(Word* w, const Word* a, Word carry) {
    SIDH_FOR_SIZES(SIDH_DIFFERENCE)
    return carry;
  }
};

}  // namespace pqbatch::sidh
