// The arithmetic that tables of constants are made with when compiling. Variable time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "batching/base/inline.h"

namespace pqbatch {

// In [0, modulus), of any base. The modulus is from 2 to 2^30.
PQBATCH_INLINE constexpr std::int64_t power_mod(std::int64_t base, std::int64_t exponent,
                                                std::int64_t modulus) {
  std::int64_t result = 1;
  for (base = base % modulus + modulus; exponent > 0; exponent /= 2, base = base * base % modulus) {
    result = exponent % 2 == 1 ? result * base % modulus : result;
  }
  return result;
}

// The low `bits` bits of i, in reverse.
PQBATCH_INLINE constexpr int bit_reversed(std::size_t i, unsigned bits) {
  int reversed = 0;
  for (unsigned bit = 0; bit < bits; ++bit) {
    reversed = 2 * reversed + static_cast<int>(i >> bit & 1U);
  }
  return reversed;
}

// The product of two bytes as polynomials over GF(2), modulo one of degree 8.
PQBATCH_INLINE constexpr std::uint8_t gf256_product(unsigned a, unsigned b, unsigned modulus) {
  unsigned product = 0;
  for (; b != 0; b >>= 1U) {
    product ^= (b & 1U) * a;
    a = (a << 1U) ^ (a >> 7U) * modulus;
  }
  return product;
}

}  // namespace pqbatch
