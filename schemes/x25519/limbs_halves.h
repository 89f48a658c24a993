// A value in each 64-bit lane, as ten limbs in radix 2^25.5, for a multiplier of 32-bit words.
// Limb i begins at bit ceil(25.5 i), so the product of two odd limbs counts twice.
//
// A product has limbs of at most 1.001 times their 26 or 25 bits, so a factor has 3.001 times.
// An even limb of it times 19, and an odd one times 38, then still fit 32 bits. A column is at most
// 125 times the square of an even limb, and so below 2^63.
#pragma once

#include "schemes/x25519/radix_51.h"
#include "schemes/x25519/vector_lanes.h"

namespace pqbatch::x25519 {

template <class Isa>
class HalfLimbs : public VectorLanes<Isa> {
  using V = typename Isa::U64;

 public:
  using Lanes = V;
  static constexpr std::size_t kCount = 10;
  static constexpr bool kCarriesFactors = false;

  static PQBATCH_INLINE constexpr std::uint64_t bias(std::size_t i) {
    return 2 * (i == 0 ? mask(i) - 18 : mask(i));
  }

  template <class Element>
  static PQBATCH_NOINLINE Element multiply(const V* a, const V* b) {
    V columns[kCount];
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kCount; ++i) {
      // The limb of a takes the factors, so that b is only read.
      const V plain = a[i];
      const V wrapped = Isa::mul_low_words(plain, nineteen());
      b = &opaque(*b);  // it stays in memory, since the columns take the registers
      PQBATCH_UNROLL
      for (std::size_t j = 0; j < kCount; ++j) {
        const V factor = i + j < kCount ? plain : wrapped;
        add_product(columns[(i + j) % kCount], i == 0, i * j % 2 == 1 ? factor + factor : factor,
                    b[j]);
      }
    }
    return carried<Element>(columns);
  }

  template <class Element>
  static PQBATCH_NOINLINE Element square(const V* a) {
    V folded[kCount];
    PQBATCH_UNROLL
    for (std::size_t j = kCount / 2; j < kCount; ++j) {
      folded[j] = Isa::mul_low_words(a[j], nineteen());
    }
    const V* const wrapped = opaque(folded);
    V columns[kCount];
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kCount; ++i) {
      const V multiples[3] = {a[i], a[i] + a[i], a[i] << 2};
      a = &opaque(*a);
      PQBATCH_UNROLL
      for (std::size_t j = i; j < kCount; ++j) {
        add_product(columns[(i + j) % kCount], i == 0, multiples[(i != j ? 1 : 0) + i * j % 2],
                    i + j >= kCount ? wrapped[j] : a[j]);
      }
    }
    return carried<Element>(columns);
  }

  template <class Element>
  static PQBATCH_INLINE Element scale(const V* a, V small) {
    V columns[kCount];
    PQBATCH_UNROLL
    for (std::size_t k = 0; k < kCount; ++k) {
      columns[k] = Isa::mul_low_words(a[k], small);
    }
    return carried<Element>(columns);
  }

  static PQBATCH_INLINE V from_radix_51(const V* five, std::size_t i) {
    return i % 2 == 0 ? five[i / 2] & mask(0) : five[i / 2] >> bits(0);
  }

  static PQBATCH_INLINE V to_radix_51(const V* a, std::size_t i) {
    return a[2 * i] + (a[2 * i + 1] << bits(0));
  }

 private:
  static PQBATCH_INLINE constexpr unsigned bits(std::size_t i) { return 26 - i % 2; }
  static PQBATCH_INLINE constexpr std::uint64_t mask(std::size_t i) {
    return (std::uint64_t{1} << bits(i)) - 1;
  }

  static PQBATCH_INLINE V nineteen() { return V{} + 19; }

  static PQBATCH_INLINE void add_product(V& column, bool is_first, V a, V b) {
    const V product = Isa::mul_low_words(a, b);
    column = is_first ? product : column + product;
    Isa::settle(column);
  }

  // Two chains run side by side, from limbs 0 and 5. Each ends by passing on a second carry, of
  // under 2^13, from the limb at which the other began.
  template <class Element>
  static PQBATCH_INLINE Element carried(V (&c)[kCount]) {
    PQBATCH_UNROLL
    for (std::size_t step = 0; step <= 5; ++step) {
      for (const std::size_t i : {step, (step + 5) % kCount}) {
        const V over = c[i] >> bits(i);
        c[i] &= mask(i);
        c[(i + 1) % kCount] += i + 1 == kCount ? 19 * over : over;
      }
    }
    return Element::of([&](std::size_t i) { return c[i]; });
  }
};

}  // namespace pqbatch::x25519
