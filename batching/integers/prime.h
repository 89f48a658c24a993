// A prime, and the constants that follow from it.
#pragma once

#include "batching/integers/integer.h"

namespace pqbatch {

// 2^Twos 3^Threes Cofactor - Offset, which has Bits bits.
template <std::size_t Bits, std::size_t Twos, std::size_t Threes, Word Cofactor, Word Offset>
struct Prime {
  static constexpr std::size_t kBits = Bits;
  static constexpr std::size_t kBytes = (Bits + 7) / 8;
  static constexpr std::size_t kWords = (Bits + 63) / 64;
  static constexpr std::size_t kTwos = Twos;
  static constexpr std::size_t kThrees = Threes;
  using Number = Integer<kWords>;

  static constexpr Number kValue = [] {
    Number value{};
    value.put(Twos, Cofactor);  // wraps to 0 where 2^Twos is past the last word
    for (std::size_t i = 0; i < Threes; ++i) {
      value.scale(3);
    }
    value.subtract({{Offset}});
    return value;
  }();
  static_assert(kValue.bit_length() == Bits);

  // Where p is -1 modulo a large power of two, the low words of this are zero.
  static constexpr Number kPlusOne = [] {
    Number sum = kValue;
    sum.add({{1}});
    return sum;
  }();

  static constexpr Word kNegatedInverse = negated_inverse(kValue.words[0]);  // -1/p mod 2^64

  // Takes carry 2^(64 kWords) + x from [0, 2p) to [0, p). Constant time.
  static PQBATCH_INLINE constexpr void reduce_once(Number& x, Word carry = 0) {
    Number less = x;
    const Word borrow = less.subtract(kValue);
    x.replace(carry - borrow, x, less);
  }

  // 2^exponent mod p. For constants, by few enough steps that every compiler evaluates it.
  static constexpr Number power_of_two(std::size_t exponent) {
    Number power{};
    power.put(Bits - 1, 1);
    for (std::size_t i = Bits - 1; i < 64 * kWords; ++i) {
      reduce_once(power, power.add(Number{power}));
    }
    for (int bit = 63 - __builtin_clzll(exponent); bit >= 0; --bit) {
      power = montgomery_product(power, power);
      if ((exponent >> bit & 1) != 0) {
        reduce_once(power, power.add(Number{power}));
      }
    }
    return montgomery_product(power, {{1}});
  }

 private:
  static constexpr Number montgomery_product(const Number& a, const Number& b) {
    Integer<kWords + 2> sum{};
    for (const Word word : b.words) {
      sum.add_multiple(a, word);
      sum.add_multiple(kValue, sum.words[0] * kNegatedInverse);
      sum = sum.template slice<kWords + 2>(64);
    }
    Number product = sum.template slice<kWords>(0);
    reduce_once(product, sum.words[kWords]);
    return product;
  }
};

}  // namespace pqbatch
