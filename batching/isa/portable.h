// The tag of code that runs anywhere. The compiler lowers its vectors to what the target has.
// The products that other tags have instructions for are loops here, which it may vectorise.
#pragma once

#include "batching/isa/capabilities.h"

namespace pqbatch {

struct Portable : Capabilities {
  static constexpr std::size_t kVectorBytes = 16;
  static constexpr std::size_t kRegisters = 16;
  using U16 = Vector<std::uint16_t, 8>;
  using U32 = Vector<std::uint32_t, 4>;

  // floor(a b / 2^16).
  static PQBATCH_INLINE U16 mul_high(U16 a, U16 b) {
    const auto x = bit_cast<Lanes>(a);
    const auto y = bit_cast<Lanes>(b);
    Lanes high;
    PQBATCH_NO_UNROLL
    for (std::size_t i = 0; i < 8; ++i) {
      high.of[i] = static_cast<std::int16_t>(x.of[i] * y.of[i] >> 16);
    }
    return bit_cast<U16>(high);
  }

  // round(a b / 2^15), from the two halves of the product.
  static PQBATCH_INLINE U16 mul_high_rounded(U16 a, U16 b) {
    return 2 * mul_high(a, b) + (((a * b >> 14) + 1) >> 1);
  }

  // Lane i is a[2i] b[2i] + a[2i+1] b[2i+1].
  static PQBATCH_INLINE U32 dot_pairs(U16 a, U16 b) {
    const auto low = bit_cast<U32>(a * b);
    const auto high = bit_cast<U32>(mul_high(a, b));
    return (low & 0xFFFF) + (high << 16) + (low >> 16) + (high & 0xFFFF0000);
  }

  // The 64-bit products of 32-bit lanes, in an order that only these members know.
  struct Products {
    Vector<std::uint64_t, 2> first, second;
  };
  static PQBATCH_INLINE Products products(U32 a, U32 b) {
    return {U64{product(a[0], b[0]), product(a[2], b[2])},
            U64{product(a[1], b[1]), product(a[3], b[3])}};
  }
  static PQBATCH_INLINE U32 low_halves(const Products& p) {
    return U32((p.first & 0xFFFFFFFF) | p.second << 32);
  }
  static PQBATCH_INLINE U32 high_halves(const Products& p) {
    return U32(p.first >> 32 | (p.second & 0xFFFFFFFF00000000));
  }

  // floor(a b / 2^kFractionBits).
  static constexpr unsigned kFractionBits = 32;
  template <bool EqualPairs>
  static PQBATCH_INLINE U32 mul_fraction(U32 a, U32 b) {
    return high_halves(products(a, b));
  }

  // Bit i is the top bit of lane i.
  static PQBATCH_INLINE std::uint8_t signs(U16 a) {
    const auto halves = U64((a >> 15) * U16{1, 2, 4, 8, 16, 32, 64, 128});
    return (halves[0] | halves[1]) * 0x0001000100010001 >> 48U;
  }

 private:
  using U64 = Vector<std::uint64_t, 2>;

  static PQBATCH_INLINE std::uint64_t product(std::uint32_t a, std::uint32_t b) {
    return std::int64_t{static_cast<std::int32_t>(a)} * static_cast<std::int32_t>(b);
  }

  struct Lanes {
    std::int16_t of[8];
  };
};

}  // namespace pqbatch
