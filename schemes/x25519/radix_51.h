// Numbers modulo p as five limbs in radix 2^51, which all forms of limbs convert to. What passes
// 2^255 comes back at the bottom, 19 times over. Constant time.
#pragma once

#include "batching/integers/prime.h"

namespace pqbatch::x25519 {

using P25519 = Prime<255, 255, 0, 1, 19>;
using Number = P25519::Number;

constexpr std::uint64_t kLow51 = (std::uint64_t{1} << 51) - 1;

// How many 64-bit lanes a word or a vector has.
template <class Lanes>
constexpr std::size_t kLanesIn = sizeof(Lanes) / 8;

// Limb i of p.
PQBATCH_INLINE constexpr std::uint64_t p_in_radix_51(std::size_t i) {
  return i == 0 ? kLow51 - 18 : kLow51;
}

// Moves every limb's carry up at once. In: any limbs. Out: below 2^51 + 2^18.
template <class Lanes>
PQBATCH_INLINE constexpr void carry_51(Lanes* r, const Lanes* a) {
  const Lanes top = a[4] >> 51;
  r[4] = (a[4] & kLow51) + (a[3] >> 51);
  r[3] = (a[3] & kLow51) + (a[2] >> 51);
  r[2] = (a[2] & kLow51) + (a[1] >> 51);
  r[1] = (a[1] & kLow51) + (a[0] >> 51);
  r[0] = (a[0] & kLow51) + 19 * top;
}

// The number in [0, p), of limbs below 2^63.
PQBATCH_INLINE constexpr Number canonical(const std::uint64_t (&limbs)[5]) {
  Number value{};
  std::uint64_t carry = 19 * (limbs[4] >> 51);
  for (std::size_t i = 0; i < 4; ++i) {
    value.put(51 * i, (limbs[i] + carry) & kLow51);
    carry = (limbs[i] + carry) >> 51;
  }
  value.put(51 * 4, (limbs[4] & kLow51) + carry);  // under 2^255 + 2^217 in all, and so under 2p
  P25519::reduce_once(value);
  return value;
}

// What the two forms in this radix have in common; see field.h.
template <class LaneType>
struct Radix51 {
  using Lanes = LaneType;
  static constexpr std::size_t kCount = 5;

  static PQBATCH_INLINE Lanes from_radix_51(const Lanes* five, std::size_t i) { return five[i]; }
  static PQBATCH_INLINE Lanes to_radix_51(const Lanes* a, std::size_t i) { return a[i]; }
};

}  // namespace pqbatch::x25519
