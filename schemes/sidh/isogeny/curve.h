// Montgomery curves y^2 = x^3 + A x^2 + x, on x alone. A curve is given by a24 = (A + 2)/4.
#pragma once

#include "schemes/sidh/isogeny/fp2.h"

namespace pqbatch::sidh {

// x / z: the x of a point, with infinity at z = 0, or any other value that awaits its division.
template <class Field>
struct Fraction {
  Fp2<Field> x;
  Fp2<Field> z;
};

template <class Field>
using Point = Fraction<Field>;

template <class Field>
PQBATCH_NOINLINE Fraction<Field> whole(const Fp2<Field>& x) {
  return {x, fp2_one<Field>()};
}

// x + z and x - z, with which every formula begins.
template <class Field>
struct Mixed {
  PQBATCH_INLINE explicit Mixed(const Point<Field>& p) : sum(p.x + p.z), difference(p.x - p.z) {}

  Fp2<Field, 4> sum;
  Fp2<Field, 4> difference;
};

// The affine x of P, Q and P - Q.
template <class Field>
struct Basis {
  Fp2<Field> x[3];
};

// a24 of the curve on which the basis lies: A = (1 - pq - pr - qr)^2 / 4pqr - p - q - r.
template <class Field>
PQBATCH_NOINLINE Fraction<Field> curve_of(const Basis<Field>& basis) {
  const auto& [p, q, r] = basis.x;
  const auto one = fp2_one<Field>();
  const auto pq = p * q;
  const auto below = twice(twice(pq)) * r;
  const auto above = square(one - pq - (p + q) * r) + (twice(one) - p - q - r) * below;
  return {reduced(above), reduced(twice(twice(below)))};
}

// The lanes in which A^2 = 4.
template <class Field>
LaneMask singular_lanes(const Fp2<Field>& a24) {
  return zero_lanes(a24 * (a24 - fp2_one<Field>()));
}

// j = 256 (A^2 - 3)^3 / (A^2 - 4). With a24 = u/v and w = u - v, A^2 - 4 = 16 u w / v^2.
template <class Field>
PQBATCH_NOINLINE Fraction<Field> j_invariant(const Fraction<Field>& a24) {
  const auto times_16 = [](const Fp2<Field>& a) { return reduced(twice(twice(twice(twice(a))))); };
  const auto uw = a24.x * (a24.x - a24.z);
  const auto vv = square(a24.z);
  const auto base = vv + times_16(uw);
  return {times_16(square(base) * base), square(vv) * uw};
}

}  // namespace pqbatch::sidh
