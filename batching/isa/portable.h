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

 private:
  struct Lanes {
    std::int16_t of[8];
  };
};

}  // namespace pqbatch
