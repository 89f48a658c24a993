// The prime, constants and bounds of the NTT in 32-bit lanes, all found when compiling.
#pragma once

#include <algorithm>
#include <cstdint>

#include "batching/gost/table_math.h"
#include "schemes/saber/params.h"

namespace pqbatch::saber::ntt32 {

// 80^4 + 1. Its square root of -1 fits 16 bits, so the first layer widens and does not reduce.
constexpr std::int64_t kModulus = 40'960'001;
constexpr std::int16_t kRootOfMinusOne = 80 * 80;
constexpr std::size_t kLeaves = 64;
constexpr std::size_t kBlock = 8;  // vectors that take three layers together

constexpr std::int64_t centred(std::int64_t x) {
  return (x % kModulus + kModulus + kModulus / 2) % kModulus - kModulus / 2;
}

constexpr std::int64_t power(std::int64_t base, std::int64_t exponent) {
  return power_mod(base, exponent, kModulus);
}

constexpr std::int64_t inverse(std::int64_t x) { return power(x, kModulus - 2); }

// Of order 128, with the chosen square root of -1 as its 32nd power.
constexpr std::int64_t kRoot = [] {
  std::int64_t base = 2;
  while (power(base, (kModulus - 1) / 4) != kRootOfMinusOne) {
    ++base;
  }
  return power(base, (kModulus - 1) / 128);
}();

// Node 1 is x^256 + 1. Node k, x^2n - z^2, has the children 2k and 2k + 1: x^n - z and x^n + z.
// Returns that z, for k from 1 to 63.
constexpr std::int64_t twiddle(std::size_t node) { return power(kRoot, bit_reversed(node, 6)); }

// Eight factors c, each followed by round(2^31 c / M) for Barrett's product.
struct Factors {
  std::int32_t words[2 * kBlock];

  constexpr void set(std::size_t index, std::int64_t factor) {
    const std::int64_t c = centred(factor);
    const std::int64_t half = c < 0 ? -kModulus / 2 : kModulus / 2;
    words[2 * index] = static_cast<std::int32_t>(c);
    words[2 * index + 1] =
        static_cast<std::int32_t>((c * (std::int64_t{1} << 31) + half) / kModulus);
  }
};

// Element 0 has the first three layers, and 1 + b the last three of block b. Within an element,
// factor 1 is for its top node, and factor k has the children 2k and 2k + 1.
struct Tables {
  Factors forward[1 + kBlock];
  Factors backward[1 + kBlock];  // factor 0 is 1, or on top the scale, which factor 1 includes
  Factors leaves[kBlock];        // the w of each x^4 - w
};

constexpr Tables make_tables() {
  Tables tables{};
  for (std::size_t part = 0; part <= kBlock; ++part) {
    const std::size_t top = part == 0 ? 1 : kBlock + part - 1;
    // Undoes six doublings, and Montgomery's 2^-32.
    const std::int64_t scale = part == 0 ? std::int64_t{1} << 26 : 1;
    tables.backward[part].set(0, scale);
    for (std::size_t k = 1; k < kBlock; ++k) {
      const std::size_t width = k < 2 ? 1 : k < 4 ? 2 : 4;
      const std::int64_t z = twiddle(top * width + k - width);
      tables.forward[part].set(k, z);
      tables.backward[part].set(k, inverse(z) * (k == 1 ? scale : 1));
    }
  }
  for (std::size_t leaf = 0; leaf < kLeaves; ++leaf) {
    const std::int64_t z = twiddle((kLeaves + leaf) / 2);
    tables.leaves[leaf / kBlock].set(leaf % kBlock, leaf % 2 == 0 ? z : -z);
  }
  return tables;
}

// -1/M mod 2^32. With M = 1 + e and e a multiple of 2^16, e^2 is 0, and so 1/M = 1 - e.
static_assert((kModulus - 1) % (1 << 16) == 0);
constexpr std::int32_t kNegatedInverse = kModulus - 2;

// The largest absolute values, step by step as ntt_neon.h takes them: change the two together.
namespace bound {

constexpr std::int64_t barrett(std::int64_t a) { return kModulus / 2 + (kModulus * a >> 32) + 1; }

constexpr std::int64_t kForward = [] {
  std::int64_t value = (std::int64_t{1} << (kLogQ - 1)) * (1 + kRootOfMinusOne);
  for (int layer = 1; layer < 6; ++layer) {
    value += barrett(value);
  }
  return value;
}();
// Of 16 products, which is rank 4, after Montgomery's reduction.
constexpr std::int64_t kRowSum = (16 * kForward * kForward >> 32) + kModulus / 2 + 1;
// Three layers back, the first vector of a block is reduced, and the second is the largest.
constexpr std::int64_t kHalfway = 4 * barrett(2 * kRowSum);
static_assert(barrett(8 * kRowSum) <= kHalfway && 2 * barrett(4 * kRowSum) <= kHalfway);
static_assert(std::max({kForward, 8 * kRowSum, 8 * kHalfway}) <= INT32_MAX);
// The last product is congruent to the result, and equal to it if the two differ by less than M.
constexpr std::int64_t kMaxResult = kModulus - barrett(8 * kHalfway) - 1;

}  // namespace bound
}  // namespace pqbatch::saber::ntt32
