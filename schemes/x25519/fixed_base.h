// Multiples of the base point B, by 64 additions from a table and no doubling. Constant time.
//
// Read each bit of a number n as -1 or +1 in place of 0 or 1, and its 256 bits have the value
// 2n - (2^256 - 1). Each four of them are then an odd digit from -15 to 15. No digit is zero, so a
// row of the table has just eight entries, which is what one shuffle chooses from.
#pragma once

#include "schemes/x25519/base_table.h"
#include "schemes/x25519/scalars.h"

namespace pqbatch::x25519 {

// The n whose signed bits have the value k + l, where l is the order of B. k is even and l is odd.
PQBATCH_INLINE Number signed_bits(const Number& k) {
  constexpr Number kOffset = [] {
    constexpr Number kOrder =
        Number::from_hex("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed");
    Number offset = kOrder.slice<4>(1);
    offset.put(255, 1);
    return offset;
  }();
  Number n = k.slice<4>(1);
  n.add(kOffset);
  return n;
}

// Takes the signed_bits of each lane's scalar.
template <class Limbs>
PQBATCH_NOINLINE Fraction<typename Field<Limbs>::Element> multiple_of_base(
    const Scalars<typename Limbs::Lanes>& n) {
  using F = Field<Limbs>;
  using Curve = Edwards<Limbs>;
  const auto zero = F::constant(0);
  typename Curve::Point p{zero, F::constant(1), F::constant(1), zero};
  for (std::size_t i = 0; i < kDigits; ++i) {
    const BaseTable::Row& row = kBaseTable.rows[i];
    const auto bits = n.from_bit(4 * i);
    const auto negative = F::mask_of(~bits >> 3);
    const auto index = (bits ^ negative) & 7;  // (|digit| - 1) / 2
    const auto half_sum = F::look_up(row.half_sum, index);
    const auto half_difference = F::look_up(row.half_difference, index);
    // The negative of an entry has -x and -t. That t is only ever multiplied by this one.
    p.t = F::select(negative, zero - p.t, p.t);
    p = Curve::sum(p,
                   {F::select(negative, half_difference, half_sum),
                    F::select(negative, half_sum, half_difference), F::look_up(row.dt, index)},
                   p.z);
  }
  return {p.z + p.y, p.z - p.y};
}

}  // namespace pqbatch::x25519
