// Bounds on the absolute value of everything that the NTT computes, step by step, for any input.
// They are evaluated and asserted while compiling.
#pragma once

#include <algorithm>

#include "schemes/saber/ntt_tables.h"

namespace pqbatch::saber::ntt {

constexpr std::int64_t kMaxInput = 1U << (kLogQ - 1);
constexpr std::int64_t kMaxLane = INT16_MAX;

// (x - m q) / R with |m| <= R / 2.
constexpr std::int64_t after_montgomery(std::int64_t x, std::int64_t q) {
  return (x + q * kR / 2) / kR;
}

constexpr std::int64_t after_product(std::int64_t x, std::int64_t q) {
  return after_montgomery(x * (q / 2), q);
}

// x - q round(x f / 2^15): half of q, and what the error in f leaves of x.
constexpr std::int64_t after_barrett(std::int64_t x, std::int64_t q) {
  const std::int64_t error = barrett_factor(q) * q - kR / 2;
  return (x * std::max(error, -error) + q * kR / 4) / (kR / 2);
}

constexpr std::int64_t after_forward(std::int64_t q) {
  std::int64_t x = kMaxInput;
  for (unsigned layer = 0; layer < kLayers; ++layer) {
    x += after_product(x, q);
  }
  return x;
}

// A sum of leaf products over a row of the matrix, divided by R. If this fits 16 bits, the sum
// fits 32.
constexpr std::int64_t after_row(std::size_t rank, std::int64_t q) {
  const std::int64_t s = after_barrett(after_forward(q), q);
  const auto terms = static_cast<std::int64_t>(rank * kLeafDegree);
  return after_montgomery(terms * after_forward(q) * std::max(s, after_product(s, q)), q);
}

// Sums double in each backward layer. These layers reduce theirs.
constexpr bool reduces_sums(unsigned layer) { return layer == 3 || layer == 1; }

// The bound on the sums and differences in a backward layer.
constexpr std::int64_t in_backward(unsigned layer, std::int64_t q) {
  if (layer == kLayers - 1) {
    return 2 * after_barrett(kMaxLane, q);
  }
  const std::int64_t x = in_backward(layer + 1, q);
  return 2 * std::max(reduces_sums(layer + 1) ? after_barrett(x, q) : x, after_product(x, q));
}

constexpr std::int64_t after_backward(std::int64_t q) {
  return after_product(in_backward(0, q), q);
}

constexpr bool fits_lanes(std::size_t rank, std::int64_t q) {
  bool fits = after_forward(q) <= kMaxLane && after_row(rank, q) <= kMaxLane;
  for (unsigned layer = 0; layer < kLayers; ++layer) {
    fits = fits && in_backward(layer, q) <= kMaxLane;
  }
  return fits;
}

// The result is r0 + q0 u, and u is computed modulo q1 without being fully reduced. It is still
// the right one as long as the true u and the computed u cannot be q1 apart.
constexpr std::int64_t max_result() {
  const std::int64_t r0 = after_backward(kPrimes[0]);
  const std::int64_t computed_u = after_product(r0 + after_backward(kPrimes[1]), kPrimes[1]);
  return (kPrimes[1] - 1 - computed_u) * kPrimes[0] - r0;
}

}  // namespace pqbatch::saber::ntt
