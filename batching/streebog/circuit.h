// Streebog's S and L as the coefficients of a circuit, for code with no byte shuffle. All of them
// are derived from the standard's constants when compiling, in the terms of nibbles.h.
#pragma once

#include "batching/streebog/nibbles.h"

namespace pqbatch::streebog {

// A linear map of eight things. Bit j of row i says whether input j is a term of output i.
struct BitMatrix {
  std::uint8_t row[8];
};

// Of the bits of a byte, where image(j) is what bit j becomes.
template <class Image>
constexpr BitMatrix matrix_of(const Image& image) {
  BitMatrix matrix{};
  for (std::size_t i = 0; i < 64; ++i) {
    matrix.row[i / 8] |= (image(i % 8) >> i / 8 & 1U) << i % 8;
  }
  return matrix;
}

// A function of a nibble. Bit m of terms[i] says whether the product of the bits that m names is a
// term of output bit i.
struct Polynomials {
  std::uint16_t terms[4];
};

template <class Function>
constexpr Polynomials polynomials_of(const Function& function) {
  Polynomials polynomials{};
  for (unsigned m = 0; m < 16; ++m) {
    unsigned coefficients = 0;
    for (unsigned x = 0; x < 16; ++x) {
      coefficients ^= (x & ~m) == 0 ? function(x) : 0;
    }
    for (std::size_t i = 0; i < 4; ++i) {
      polynomials.terms[i] |= (coefficients >> i & 1U) << m;
    }
  }
  return polynomials;
}

// With q = a / b, and 0 for b = 0:
//   u = u_of_q(q), plus u_of_a(a) if b = 0;    v = v_of_product(b factor_of_q(q)).
struct SboxCircuit {
  BitMatrix to_a_and_b;
  Polynomials inverse, u_of_q, u_of_a, factor_of_q, v_of_product;
  BitMatrix from_u_and_v;
};

inline constexpr SboxCircuit kSboxCircuit = [] {
  // Of the byte a + b t.
  const auto u_of = [](unsigned a, unsigned b) { return u_and_v(kInput.byte[a + 16 * b]) & 15; };
  const auto v_of = [](unsigned a, unsigned b) { return u_and_v(kInput.byte[a + 16 * b]) >> 4; };
  std::uint8_t inverse[16] = {};
  std::uint8_t factor[16] = {};
  for (unsigned x = 0; x < 16; ++x) {
    for (unsigned y = 1; y < 16; ++y) {
      inverse[x] = gf256_product(kInput.byte[x], kInput.byte[y], kModulus) == 1 ? y : inverse[x];
      factor[x] = v_of(0, y) == v_of(x, 1) ? y : factor[x];
    }
  }
  return SboxCircuit{matrix_of([](unsigned j) { return kInput.coordinates[1U << j]; }),
                     polynomials_of([&](unsigned b) { return inverse[b]; }),
                     polynomials_of([&](unsigned q) { return u_of(q, 1); }),
                     polynomials_of([&](unsigned a) { return u_of(a, 0); }),
                     polynomials_of([&](unsigned q) { return factor[q]; }),
                     polynomials_of([&](unsigned product) { return v_of(0, product); }),
                     matrix_of([](unsigned j) { return kOutput.byte[1U << j]; })};
}();

// l is an 8 by 8 matrix over GF(256): the sum of t^i of_power[i], which map the bytes of a word.
struct LinearCircuit {
  BitMatrix of_power[8];
};

inline constexpr LinearCircuit kLinearCircuit = [] {
  LinearCircuit circuit{};
  for (std::size_t k = 0; k < kWords; ++k) {
    const BitMatrix by_power = matrix_of([&](unsigned j) { return kLinear.at[j][1] >> 8 * k; });
    for (std::size_t i = 0; i < 8; ++i) {
      circuit.of_power[i].row[k] = by_power.row[i];
    }
  }
  return circuit;
}();

}  // namespace pqbatch::streebog
