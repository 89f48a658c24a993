// The odd multiples of the base point that fixed_base.h adds up. The compiler works them out.
#pragma once

#include "batching/isa/tags.h"
#include "schemes/x25519/edwards.h"
#include "schemes/x25519/limbs_words.h"

namespace pqbatch::x25519 {

constexpr std::size_t kDigits = 64;
constexpr std::size_t kMultiples = 8;

// Entry j of row i is (2j + 1) 16^i B as an Addend with z = 1, limb by limb in radix 2^51.
struct alignas(64) BaseTable {
  struct Row {
    std::uint64_t half_sum[5][kMultiples];
    std::uint64_t half_difference[5][kMultiples];
    std::uint64_t dt[5][kMultiples];
  } rows[kDigits];
};

namespace tabulation {

using Curve = Edwards<WordLimbs<Portable>>;
using F = Field<WordLimbs<Portable>>;
using Element = F::Element;

constexpr Element element(const Number& n) {
  return {{n.bits(0, 51), n.bits(51, 51), n.bits(102, 51), n.bits(153, 51), n.bits(204, 51)}};
}

constexpr bool equal(const Element& a, const Element& b) {
  return canonical((a - b).limbs).bit_length() == 0;
}

// a^(p - 2).
constexpr Element inverse(const Element& a) {
  Number exponent = P25519::kValue;
  exponent.subtract({{2}});
  Element power = a;
  for (std::size_t bit = 254; bit-- > 0;) {
    power = exponent.bits(bit, 1) != 0 ? F::square(power) * a : F::square(power);
  }
  return power;
}

constexpr Element kOne = F::constant(1);
constexpr Element kHalf = inverse(F::constant(2));
constexpr Element kD = (F::constant(0) - F::constant(121665)) * inverse(F::constant(121666));

// B has u = 9, and so y = 4/5.
constexpr Element kBaseY = F::constant(4) * inverse(F::constant(5));
constexpr Element kBaseX =
    element(Number::from_hex("216936d3cd6e53fec0a4e231fdd6dc5c692cc7609525a7b2c9562d608f25d51a"));
static_assert(equal(F::square(kBaseY), kOne + F::square(kBaseX) * (kOne + kD * F::square(kBaseY))));

constexpr Curve::Addend addend(const Curve::Point& p, const Element& scale) {
  const Element half = kHalf * scale;
  return {(p.y + p.x) * half, (p.y - p.x) * half, p.t * kD * scale};
}

constexpr Curve::Point sum(const Curve::Point& p, const Curve::Point& q) {
  return Curve::sum(p, addend(q, kOne), p.z * q.z);
}

struct Multiples {
  Curve::Point points[kDigits * kMultiples];
  Element z_so_far[kDigits * kMultiples];  // the product of z over the points before
  Element all_z;
};

constexpr Multiples multiples() {
  Multiples all{};
  all.all_z = kOne;
  Curve::Point unit{kBaseX, kBaseY, kOne, kBaseX * kBaseY};
  for (std::size_t n = 0; n < kDigits * kMultiples;) {
    const Curve::Point twice = sum(unit, unit);
    const Curve::Addend step = addend(twice, kOne);
    Curve::Point point = unit;
    for (std::size_t j = 0; j < kMultiples; ++j, ++n) {
      point = j == 0 ? point : Curve::sum(point, step, point.z * twice.z);
      all.points[n] = point;
      all.z_so_far[n] = all.all_z;
      all.all_z = all.all_z * point.z;
    }
    unit = sum(point, unit);
  }
  return all;
}

// A constant of its own, since a compiler limits the steps that it spends on each.
constexpr Multiples kMultiplesOfBase = multiples();

constexpr void put(std::uint64_t (&entries)[5][kMultiples], std::size_t j, const Element& value) {
  for (std::size_t i = 0; i < 5; ++i) {
    entries[i][j] = value.limbs[i];
  }
}

// Divides each point by its z, with Montgomery's trick.
constexpr BaseTable table() {
  BaseTable table{};
  Element rest = inverse(kMultiplesOfBase.all_z);
  for (std::size_t n = kDigits * kMultiples; n-- > 0;) {
    const Curve::Point& point = kMultiplesOfBase.points[n];
    const Curve::Addend entry = addend(point, rest * kMultiplesOfBase.z_so_far[n]);
    rest = rest * point.z;
    BaseTable::Row& row = table.rows[n / kMultiples];
    put(row.half_sum, n % kMultiples, entry.half_sum);
    put(row.half_difference, n % kMultiples, entry.half_difference);
    put(row.dt, n % kMultiples, entry.dt);
  }
  return table;
}

}  // namespace tabulation

inline constexpr BaseTable kBaseTable = tabulation::table();

}  // namespace pqbatch::x25519
