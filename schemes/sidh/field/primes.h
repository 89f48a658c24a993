// The primes, all 3 mod 4, and the constants that follow from them.
#pragma once

#include "schemes/sidh/field/integer.h"

namespace pqbatch::sidh {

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
  static_assert(kValue.bit_length() == Bits && kValue.words[0] % 4 == 3);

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

// SIDH's.
using P434 = Prime<434, 216, 137, 1, 1>;
using P503 = Prime<503, 250, 159, 1, 1>;
using P610 = Prime<610, 305, 192, 1, 1>;
using P751 = Prime<751, 372, 239, 1, 1>;

// SQIsign's, of round 2.
using P251 = Prime<251, 248, 0, 5, 1>;
using P383 = Prime<383, 376, 0, 65, 1>;
using P505 = Prime<505, 500, 0, 27, 1>;

// The largest of each size. No back end exploits their shape.
using P32 = Prime<32, 32, 0, 1, 5>;
using P64 = Prime<64, 64, 0, 1, 189>;
using P128 = Prime<128, 128, 0, 1, 173>;
using P256 = Prime<256, 256, 0, 1, 189>;
using P512 = Prime<512, 512, 0, 1, 569>;
using P1024 = Prime<1024, 1024, 0, 1, 105>;
using P2048 = Prime<2048, 2048, 0, 1, 1557>;

// Each calls EACH(bits) for its primes.
#define SIDH_FOR_SIDH_PRIMES(EACH) EACH(434) EACH(503) EACH(610) EACH(751)
#define SIDH_FOR_SQISIGN_PRIMES(EACH) EACH(251) EACH(383) EACH(505)
#define SIDH_FOR_PRIMES_BY_SIZE(EACH) \
  EACH(32) EACH(64) EACH(128) EACH(256) EACH(512) EACH(1024) EACH(2048)

}  // namespace pqbatch::sidh
