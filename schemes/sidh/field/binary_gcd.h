// Inversion mod p by the binary GCD. Its time depends on x.
#pragma once

#include <algorithm>
#include <utility>

#include "schemes/sidh/field/primes.h"

namespace pqbatch::sidh {

// For x in [0, p); takes 0 to 0. Throughout, v is odd, a x = u and b x = v mod p.
template <class Prime, class Isa>
PQBATCH_NOINLINE typename Prime::Number invert_vartime(const typename Prime::Number& x) {
  using Number = typename Prime::Number;
  constexpr std::size_t kWords = Prime::kWords;
  Number u = x;
  Number v = Prime::kValue;
  Number a{{1}};
  Number b{};
  while (u.bit_length() != 0) {
    while (u.words[0] % 2 == 0) {
      const std::size_t zeros = std::min<std::size_t>(u.trailing_zeros(), 63);
      const Word low_bits = a.words[0] * Prime::kNegatedInverse << (64 - zeros) >> (64 - zeros);
      auto divisible = a.template slice<kWords + 1>(0);
      divisible.add_multiple(Prime::kValue, low_bits);
      a = divisible.template slice<kWords>(zeros % 64);
      u = u.template slice<kWords>(zeros % 64);
    }
    if (u < v) {
      std::swap(u, v);
      std::swap(a, b);
    }
    u.subtract(v);
    if (a.subtract(b) != 0) {
      a.add(Prime::kValue);
    }
  }
  return b;
}

}  // namespace pqbatch::sidh
