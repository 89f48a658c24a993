// The NTT's constants, a lane at a time. They are the same for every width of register.
#pragma once

#include "batching/arithmetic/butterflies.h"
#include "batching/gost/table_math.h"
#include "schemes/mlkem/field.h"

namespace pqbatch::mlkem {

constexpr int kZeta = 17;  // of order 256

constexpr int zeta_to(int exponent) {
  return centred_mod_q(static_cast<int>(power_mod(kZeta, exponent, kQ)));
}
static_assert(zeta_to(128) == -1);

constexpr std::size_t kLayers = 7;

// The factor of each butterfly, in the order of Algorithm 9.
struct Twiddles {
  Factors<kButterflies> of_layer[kLayers];
};

// With `inverted`, the inverse of each.
constexpr Twiddles twiddles(bool inverted) {
  Twiddles table{};
  for (std::size_t layer = 0; layer < kLayers; ++layer) {
    for (std::size_t n = 0; n < kButterflies; ++n) {
      const std::size_t block = n / distance_in(layer);
      const int exponent = bit_reversed((1U << layer) + block, kLayers);
      table.of_layer[layer].set(n, zeta_to(inverted ? 256 - exponent : exponent));
    }
  }
  return table;
}

// 1 and gamma for each pair of coefficients, which is a residue modulo x^2 - gamma.
constexpr Factors<kDegree> ones_and_gammas() {
  Factors<kDegree> table{};
  for (std::size_t i = 0; i < kDegree / 2; ++i) {
    table.set(2 * i, 1);
    table.set(2 * i + 1, zeta_to(2 * bit_reversed(i, kLayers) + 1));
  }
  return table;
}

inline constexpr Twiddles kForward = twiddles(false);
inline constexpr Twiddles kBackward = twiddles(true);
inline constexpr Factors<kDegree> kOnesAndGammas = ones_and_gammas();

}  // namespace pqbatch::mlkem
