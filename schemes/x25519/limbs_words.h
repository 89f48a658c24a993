// One value in five general registers, in radix 2^51. It also works at compile time.
//
// A product has limbs below 2^51 + 2^18, so a factor's are below 2^53. A column then has at most
// 1 + 4 * 19 products of two limbs, and is below 2^113.
#pragma once

#include "schemes/x25519/radix_51.h"

namespace pqbatch::x25519 {

// Isa keeps apart the copies that are compiled with different flags.
template <class Isa>
class WordLimbs : public Radix51<Word> {
 public:
  static constexpr bool kCarriesFactors = false;

  static PQBATCH_INLINE constexpr Word bias(std::size_t i) { return 2 * p_in_radix_51(i); }

  template <class Element>
  static PQBATCH_INLINE constexpr Element multiply(const Word* a, const Word* b) {
    const Word c[5] = {0, 19 * b[1], 19 * b[2], 19 * b[3], 19 * b[4]};
    return carried<Element>(
        {column(a, b[0], c[4], c[3], c[2], c[1]), column(a, b[1], b[0], c[4], c[3], c[2]),
         column(a, b[2], b[1], b[0], c[4], c[3]), column(a, b[3], b[2], b[1], b[0], c[4]),
         column(a, b[4], b[3], b[2], b[1], b[0])});
  }

  template <class Element>
  static PQBATCH_INLINE constexpr Element square(const Word* a) {
    const Word twice[4] = {2 * a[0], 2 * a[1], 2 * a[2], 2 * a[3]};
    const Word c3 = 19 * a[3];
    const Word c4 = 19 * a[4];
    return carried<Element>({Wide{a[0]} * a[0] + Wide{twice[1]} * c4 + Wide{twice[2]} * c3,
                             Wide{twice[0]} * a[1] + Wide{twice[2]} * c4 + Wide{a[3]} * c3,
                             Wide{twice[0]} * a[2] + Wide{a[1]} * a[1] + Wide{twice[3]} * c4,
                             Wide{twice[0]} * a[3] + Wide{twice[1]} * a[2] + Wide{a[4]} * c4,
                             Wide{twice[0]} * a[4] + Wide{twice[1]} * a[3] + Wide{a[2]} * a[2]});
  }

  template <class Element>
  static PQBATCH_INLINE Element scale(const Word* a, Word small) {
    return carried<Element>({Wide{a[0]} * small, Wide{a[1]} * small, Wide{a[2]} * small,
                             Wide{a[3]} * small, Wide{a[4]} * small});
  }

  // Reads all the entries.
  static PQBATCH_INLINE Word look_up(const Word (&entries)[8], Word index) {
    Word found = 0;
    PQBATCH_UNROLL
    for (Word i = 0; i < 8; ++i) {
      found |= entries[i] & conceal(0 - is_zero(index ^ i));
    }
    return found;
  }

  static PQBATCH_INLINE Word conceal(Word mask) { return concealed(mask); }

 private:
  using Wide = DoubleWord;

  static PQBATCH_INLINE constexpr Wide column(const Word* a, Word b0, Word b1, Word b2, Word b3,
                                              Word b4) {
    return Wide{a[0]} * b0 + Wide{a[1]} * b1 + Wide{a[2]} * b2 + Wide{a[3]} * b3 + Wide{a[4]} * b4;
  }

  // The last column has no term with 19 in it, so 19 times its carry fits a word.
  template <class Element>
  static PQBATCH_INLINE constexpr Element carried(const Wide (&c)[5]) {
    const Word once[5] = {
        (Word(c[0]) & kLow51) + 19 * Word(c[4] >> 51), (Word(c[1]) & kLow51) + Word(c[0] >> 51),
        (Word(c[2]) & kLow51) + Word(c[1] >> 51), (Word(c[3]) & kLow51) + Word(c[2] >> 51),
        (Word(c[4]) & kLow51) + Word(c[3] >> 51)};
    Element r{};
    carry_51(r.limbs, once);
    return r;
  }
};

}  // namespace pqbatch::x25519
