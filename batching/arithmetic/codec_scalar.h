// Polynomials to and from bytes, a coefficient at a time.
//
// A codec reads the 32 * Width bytes as one little-endian integer, in which coefficient i is the
// Width bits from bit Width * i. `unpack` gives centred values; `pack` takes any, modulo 2^Width.
// Both are constant time and touch no other byte.
#pragma once

#include "batching/arithmetic/poly.h"

namespace pqbatch {

template <class Isa>
struct ScalarCodec {
  // Sixteen coefficients fill exactly Width 16-bit words.
  static constexpr int kRun = 16;

  template <unsigned Width>
  static PQBATCH_NOINLINE void unpack(const std::uint8_t* bytes, Poly<Isa>& poly) {
    auto* coeffs = reinterpret_cast<std::uint8_t*>(poly.vectors);
    for (std::size_t run = 0; run < kDegree / kRun; ++run) {
      std::uint32_t window = 0;
      unsigned bits = 0;
      PQBATCH_UNROLL
      for (int i = 0; i < kRun; ++i) {
        if (bits < Width) {
          window |= std::uint32_t{load<std::uint16_t>(bytes)} << bits;
          bytes += 2;
          bits += 16;
        }
        store(coeffs, static_cast<std::uint16_t>(window));
        coeffs += 2;
        window >>= Width;
        bits -= Width;
      }
    }
    for (auto& vector : poly.vectors) {
      vector = centred<Width>(vector);
    }
  }

  template <unsigned Width>
  static PQBATCH_NOINLINE void pack(const Poly<Isa>& poly, std::uint8_t* bytes) {
    const auto* coeffs = reinterpret_cast<const std::uint8_t*>(poly.vectors);
    for (std::size_t run = 0; run < kDegree / kRun; ++run) {
      std::uint32_t window = 0;
      unsigned bits = 0;
      PQBATCH_UNROLL
      for (int i = 0; i < kRun; ++i) {
        window |= (load<std::uint16_t>(coeffs) & ((1U << Width) - 1)) << bits;
        coeffs += 2;
        bits += Width;
        if (bits >= 16) {
          store(bytes, static_cast<std::uint16_t>(window));
          bytes += 2;
          window >>= 16U;
          bits -= 16;
        }
      }
    }
  }
};

}  // namespace pqbatch
