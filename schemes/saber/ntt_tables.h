// The primes of the NTT and their constants in register layout, all computed while compiling.
#pragma once

#include "batching/gost/table_math.h"
#include "schemes/saber/params.h"

namespace pqbatch::saber::ntt {

// Six layers split x^256 + 1 into 64 factors x^4 - w, which needs primes that are 1 mod 128.
// These two have a product just above what Saber needs, and are small enough that a forward
// transform fits 16 bits without a reduction.
constexpr unsigned kLayers = 6;
constexpr std::size_t kLeafDegree = kDegree >> kLayers;
constexpr std::int64_t kPrimes[2] = {4481, 6529};
constexpr std::int64_t kR = 1U << 16U;  // Montgomery's radix

constexpr std::int64_t inverse(std::int64_t x, std::int64_t q) { return power_mod(x, q - 2, q); }
constexpr std::int64_t inverse_mod_r(std::int64_t q) { return power_mod(q, kR / 2 - 1, kR); }
constexpr std::int64_t barrett_factor(std::int64_t q) { return (kR / 2 + q / 2) / q; }

// A root of x^64 + 1.
constexpr std::int64_t root(std::int64_t q) {
  std::int64_t non_square = 2;
  while (power_mod(non_square, (q - 1) / 2, q) == 1) {
    ++non_square;
  }
  return power_mod(non_square, (q - 1) / 128, q);
}

// Node 1 is x^256 + 1. Node k, x^2d - zeta^2, has the children 2k, x^d - zeta, and 2k + 1,
// x^d + zeta, where zeta is the root to the power of k's six bits reversed.
constexpr int zeta_exponent(std::size_t node) { return bit_reversed(node, kLayers); }

// The butterflies of a layer join coefficients this far apart.
constexpr std::size_t distance(unsigned layer) { return kDegree / 2 >> layer; }

// Where the distance is less than a register, neighbouring registers first exchange blocks of that
// length, and stay so. This is the coefficient that ends up at `place` once `layer` has begun.
constexpr std::size_t coefficient_at(std::size_t place, unsigned layer, std::size_t lanes) {
  for (; distance(layer) < lanes; --layer) {
    if (((place & distance(layer)) != 0) != ((place & lanes) != 0)) {
      place ^= distance(layer) | lanes;
    }
  }
  return place;
}

// Factors c for Montgomery products: c R mod q, centred, and that over q mod R.
template <std::size_t Lanes>
struct alignas(2 * Lanes) Factors {
  std::uint16_t value[Lanes];
  std::uint16_t over_q[Lanes];

  constexpr void set(std::size_t lane, std::int64_t c, std::int64_t q, std::int64_t q_inverse) {
    const std::int64_t centred = (c * kR + q / 2) % q - q / 2;
    value[lane] = static_cast<std::uint16_t>(centred);
    over_q[lane] = static_cast<std::uint16_t>(centred * q_inverse);
  }
};

// The same factor in every lane. Stored twice, as a 32-bit broadcast is a plain load.
using Factor = Factors<2>;

template <std::size_t Lanes>
struct Twiddles {
  Factor of_node[kDegree / Lanes];                       // layers that pair whole registers
  Factors<Lanes> of_pair[kLayers][kDegree / Lanes / 2];  // the others
};

template <std::size_t Lanes>
struct PrimeTable {
  Twiddles<Lanes> forward;
  Twiddles<Lanes> backward;                // their inverses; node 1 includes `scale`
  Factors<Lanes> leaf_w[kDegree / Lanes];  // w of the x^4 - w that each lane belongs to
  Factor scale;                            // R / 64: undoes the layers and one reduction
  Factor crt;                              // 1 / the other prime
  std::uint16_t q[2];
  std::uint16_t q_inverse[2];
  std::uint16_t barrett[2];
};

template <std::size_t Lanes>
constexpr PrimeTable<Lanes> prime_table(std::int64_t q, std::int64_t other_prime) {
  const std::int64_t q_inverse = inverse_mod_r(q);
  const std::int64_t scale = kR * inverse(1U << kLayers, q) % q;
  std::int64_t root_to[128] = {1, root(q)};
  for (int i = 2; i < 128; ++i) {
    root_to[i] = root_to[i - 1] * root_to[1] % q;
  }

  PrimeTable<Lanes> table{};
  for (std::size_t lane = 0; lane < 2; ++lane) {
    for (std::size_t node = 1; node < kDegree / Lanes; ++node) {
      const int e = zeta_exponent(node);
      table.forward.of_node[node].set(lane, root_to[e], q, q_inverse);
      table.backward.of_node[node].set(lane, root_to[128 - e] * (node == 1 ? scale : 1), q,
                                       q_inverse);
    }
    table.scale.set(lane, scale, q, q_inverse);
    table.crt.set(lane, inverse(other_prime, q), q, q_inverse);
    table.q[lane] = static_cast<std::uint16_t>(q);
    table.q_inverse[lane] = static_cast<std::uint16_t>(q_inverse);
    table.barrett[lane] = static_cast<std::uint16_t>(barrett_factor(q));
  }
  for (std::size_t place = 0; place < kDegree; ++place) {
    const std::size_t v = place / Lanes;
    const std::size_t lane = place % Lanes;
    for (unsigned layer = kLayers - 1; distance(layer) < Lanes; --layer) {
      const std::size_t i = coefficient_at(place, layer, Lanes);
      const int e = zeta_exponent((kDegree + i) / (2 * distance(layer)));
      table.forward.of_pair[layer][v / 2].set(lane, root_to[e], q, q_inverse);
      table.backward.of_pair[layer][v / 2].set(lane, root_to[128 - e], q, q_inverse);
    }
    const std::size_t leaf = (kDegree + coefficient_at(place, kLayers - 1, Lanes)) / kLeafDegree;
    table.leaf_w[v].set(lane, root_to[zeta_exponent(leaf / 2) + 64 * (leaf % 2)], q, q_inverse);
  }
  return table;
}

// Byte indices that put coefficients shift, shift - 1, shift + 2 and shift + 1, modulo 4, in each
// leaf.
template <std::size_t Lanes>
struct alignas(2 * Lanes) LeafOrder {
  std::uint8_t bytes[2 * Lanes];
};

template <std::size_t Lanes>
constexpr LeafOrder<Lanes> leaf_order(std::size_t shift) {
  LeafOrder<Lanes> order{};
  for (std::size_t byte = 0; byte < 2 * Lanes; ++byte) {
    const std::size_t lane = byte / 2;
    const std::size_t from = (shift + (lane & 2U) + 3 * (lane & 1U)) % 4;
    order.bytes[byte] = (byte & 8U) + 2 * from + byte % 2;
  }
  return order;
}

}  // namespace pqbatch::saber::ntt
