// Elements of Fp that make long carries. Random ones almost never do: a word is all ones once in
// 2^64.
#pragma once

#include <gmpxx.h>

#include <cstring>
#include <string>

#include "tests/fuzz/choices.h"

namespace pqbatch::fuzz {

// For p = 3 mod 4, with elements as little-endian bytes.
class FieldEdges {
 public:
  explicit FieldEdges(const std::string& modulus_in_hex)
      : p_(modulus_in_hex, 16), bits_(mpz_sizeinbase(p_.get_mpz_t(), 2)) {}

  std::size_t element_bytes() const { return (bits_ + 7) / 8; }

  // Sets the element so that an edge arises in it, or in what is computed from it and `other`.
  void write(Choices& choices, std::uint8_t* element, const std::uint8_t* other) const {
    mpz_class operand;
    mpz_import(operand.get_mpz_t(), element_bytes(), -1, 1, 0, 0, other);
    const mpz_class wanted = edge(choices);
    mpz_class x = reduced(solve(choices, out_of_montgomery_form(choices, wanted), operand));
    if (choices.below(4) == 0 && x + p_ < mpz_class(1) << 8 * element_bytes()) {
      x += p_;  // out of range
    }
    std::memset(element, 0, element_bytes());
    mpz_export(element, nullptr, -1, 1, 0, 0, x.get_mpz_t());
  }

 private:
  mpz_class edge(Choices& choices) const {
    static constexpr std::size_t kLimbBits[] = {64, 52, 60, 32};  // 60: those of divsteps
    const std::size_t width = kLimbBits[choices.below(std::size(kLimbBits))];
    const mpz_class one = 1;
    mpz_class value = 0;
    switch (choices.below(5)) {
      case 0:
        break;
      case 1:
        value = p_ / 2;
        break;
      case 2:
        value = one << choices.below(bits_);
        break;
      case 3:  // a run of ones
        value = one << choices.below(bits_);
        value = abs(value - (one << width * choices.below(bits_ / width + 1)));
        break;
      default:
        for (std::size_t low = 0; low < bits_; low += width) {
          const mpz_class limbs[] = {0, (one << width) - 1, one << (width - 1), 1};
          value |= limbs[choices.below(std::size(limbs))] << low;
        }
        value %= one << (bits_ - 1);
    }
    value += static_cast<long>(choices.below(5)) - 2;
    return choices.flag() ? mpz_class(-value) : value;
  }

  // The back ends hold x R mod p, so x must be the edge over R for them to see the edge.
  mpz_class out_of_montgomery_form(Choices& choices, const mpz_class& held) const {
    const std::size_t radix_bits[] = {0, (bits_ + 63) / 64 * 64, (bits_ + 5 + 51) / 52 * 52};
    return held * inverse(mpz_class(1) << radix_bits[choices.below(std::size(radix_bits))]);
  }

  // An x such that `value` is x, x + y, x y, 1/x, or up to its sign x^2 or the norm x^2 + y^2.
  mpz_class solve(Choices& choices, const mpz_class& value, const mpz_class& y) const {
    switch (choices.below(8)) {
      case 1:
        return value - y;
      case 2:
        return value * inverse(y);
      case 3:
        return inverse(value);
      case 4:
        return root(value);
      case 5:
        return root(value - y * y);
      default:
        return value;
    }
  }

  mpz_class reduced(const mpz_class& x) const { return (x % p_ + p_) % p_; }

  mpz_class inverse(const mpz_class& x) const {
    mpz_class result;
    return mpz_invert(result.get_mpz_t(), x.get_mpz_t(), p_.get_mpz_t()) != 0 ? result : 0;
  }

  mpz_class root(const mpz_class& x) const {
    const mpz_class exponent = (p_ + 1) / 4;
    mpz_class result;
    mpz_powm(result.get_mpz_t(), x.get_mpz_t(), exponent.get_mpz_t(), p_.get_mpz_t());
    return result;
  }

  mpz_class p_;
  std::size_t bits_;
};

}  // namespace pqbatch::fuzz
