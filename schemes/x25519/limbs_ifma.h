// Eight values in radix 2^51, for a multiplier that reads 52 bits of each lane and gives either
// 52-bit half of a product. A high half so counts twice in the column above its low half.
//
// The sum of two factors would not fit that multiplier. A product is therefore left as its columns,
// and sums are taken of those: one carry then serves both. Every half is below 2^52, and a column
// counts at most 267 of them, so it is below 2^61 and a difference of two is below 2^63.
#pragma once

#include "schemes/x25519/radix_51.h"
#include "schemes/x25519/vector_lanes.h"

namespace pqbatch::x25519 {

template <class Isa>
class IfmaLimbs : public Radix51<typename Isa::U64>, public VectorLanes<Isa> {
  using V = typename Isa::U64;

 public:
  static constexpr bool kCarriesFactors = true;

  static PQBATCH_INLINE constexpr std::uint64_t bias(std::size_t i) {
    return p_in_radix_51(i) << 10;
  }

  // Column k + 5 counts 19 times in column k, as 2 * 9 + 1, which shares the doubling of the high
  // halves. Each limb of the result is so one chain of ten multiplications.
  template <class Element>
  static PQBATCH_INLINE Element multiply(const V* a, const V* b) {
    V upper[5] = {};
    V lower[5];
    add_halves<kHigh, 4, kAll>(upper, a, b);
    twice(upper);
    add_halves<kLow, 5, kAll>(upper, a, b);
    PQBATCH_UNROLL
    for (std::size_t k = 0; k < 5; ++k) {
      lower[k] = (upper[k] << 3) + upper[k];
    }
    add_halves<kHigh, -1, kAll>(lower, a, b);
    twice_plus(lower, upper);
    add_halves<kLow, 0, kAll>(lower, a, b);
    return Element::of([&](std::size_t k) { return lower[k]; });
  }

  // The products of two different limbs are made once, and doubled once more. 19 is 2 (2 * 4 + 1)
  // + 1.
  template <class Element>
  static PQBATCH_INLINE Element square(const V* a) {
    V upper[5] = {};
    V lower[5];
    add_halves<kHigh, 4, kCross>(upper, a, a);
    twice(upper);
    add_halves<kHigh, 4, kDiagonal>(upper, a, a);
    add_halves<kLow, 5, kCross>(upper, a, a);
    twice(upper);
    add_halves<kLow, 5, kDiagonal>(upper, a, a);
    PQBATCH_UNROLL
    for (std::size_t k = 0; k < 5; ++k) {
      lower[k] = upper[k] << 2;
    }
    add_halves<kHigh, -1, kCross>(lower, a, a);
    twice_plus(lower, upper);
    add_halves<kHigh, -1, kDiagonal>(lower, a, a);
    add_halves<kLow, 0, kCross>(lower, a, a);
    twice_plus(lower, upper);
    add_halves<kLow, 0, kDiagonal>(lower, a, a);
    return Element::of([&](std::size_t k) { return lower[k]; });
  }

  template <class Element>
  static PQBATCH_INLINE Element scale(const V* a, V small) {
    V columns[5] = {};
    PQBATCH_UNROLL
    for (std::size_t k = 0; k < 5; ++k) {
      Isa::add_high_product(columns[(k + 1) % 5], a[k], small);
    }
    columns[0] *= 19;
    twice(columns);
    PQBATCH_UNROLL
    for (std::size_t k = 0; k < 5; ++k) {
      Isa::add_low_product(columns[k], a[k], small);
    }
    return Element::of([&](std::size_t k) { return columns[k]; });
  }

  // As carry_51, with one instruction for the 19.
  static PQBATCH_INLINE void carry(V* r, const V* a) {
    r[0] = a[0] & kLow51;
    Isa::add_low_product(r[0], a[4] >> 51, V{} + 19);
    PQBATCH_UNROLL
    for (std::size_t i = 1; i < 5; ++i) {
      r[i] = (a[i] & kLow51) + (a[i - 1] >> 51);
    }
  }

 private:
  enum Half { kLow, kHigh };
  enum Terms { kAll, kCross, kDiagonal };

  // Adds that half of a[i] b[j] to sums[k], for i + j = First + k. The five sums take turns, so
  // that none waits for its own last product.
  template <Half Part, int First, Terms Which>
  static PQBATCH_INLINE void add_halves(V (&sums)[5], const V* a, const V* b) {
    PQBATCH_UNROLL
    for (int i = 0; i < 5; ++i) {
      PQBATCH_UNROLL
      for (int k = 0; k < 5; ++k) {
        const int j = First + k - i;
        if (j < 0 || j >= 5 || (Which == kCross && j <= i) || (Which == kDiagonal && j != i)) {
          continue;
        }
        if constexpr (Part == kLow) {
          Isa::add_low_product(sums[k], a[i], b[j]);
        } else {
          Isa::add_high_product(sums[k], a[i], b[j]);
        }
      }
    }
  }

  static PQBATCH_INLINE void twice(V (&sums)[5]) { twice_plus(sums, {}); }

  static PQBATCH_INLINE void twice_plus(V (&sums)[5], const V (&addends)[5]) {
    PQBATCH_UNROLL
    for (std::size_t k = 0; k < 5; ++k) {
      sums[k] += sums[k] + addends[k];
    }
  }
};

}  // namespace pqbatch::x25519
