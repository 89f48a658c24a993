// The NTT's constants, a lane at a time. They are the same for every width of register.
#pragma once

#include "schemes/mlkem/field.h"

namespace pqbatch::mlkem {

constexpr int kZeta = 17;  // of order 256
static_assert(power_mod_q(kZeta, 128) == -1);

constexpr std::size_t kLayers = 7;
constexpr std::size_t kButterflies = kDegree / 2;  // in a layer

// How far apart the two coefficients of a butterfly are.
PQBATCH_INLINE constexpr std::size_t distance_in(std::size_t layer) {
  return kButterflies >> layer;
}

constexpr unsigned bit_reversed_7(std::size_t i) {
  unsigned reversed = 0;
  for (unsigned bit = 0; bit < kLayers; ++bit) {
    reversed |= (i >> bit & 1U) << (kLayers - 1 - bit);
  }
  return reversed;
}

// The factor of each butterfly, in the order of Algorithm 9.
struct Twiddles {
  Factors<kButterflies> of_layer[kLayers];
};

constexpr Twiddles twiddles(int root) {
  Twiddles table{};
  for (std::size_t layer = 0; layer < kLayers; ++layer) {
    for (std::size_t n = 0; n < kButterflies; ++n) {
      const std::size_t block = n / distance_in(layer);
      table.of_layer[layer].set(n, power_mod_q(root, bit_reversed_7((1U << layer) + block)));
    }
  }
  return table;
}

// 1 and gamma for each pair of coefficients, which is a residue modulo x^2 - gamma.
constexpr Factors<kDegree> ones_and_gammas() {
  Factors<kDegree> table{};
  for (std::size_t i = 0; i < kDegree / 2; ++i) {
    table.set(2 * i, 1);
    table.set(2 * i + 1, power_mod_q(kZeta, 2 * bit_reversed_7(i) + 1));
  }
  return table;
}

inline constexpr Twiddles kForward = twiddles(kZeta);
inline constexpr Twiddles kBackward = twiddles(power_mod_q(kZeta, 255));
inline constexpr Factors<kDegree> kOnesAndGammas = ones_and_gammas();

}  // namespace pqbatch::mlkem
