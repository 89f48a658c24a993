// The Edwards form of the curve, -x^2 + y^2 = 1 + d x^2 y^2, on which u = (1 + y) / (1 - y).
// Its addition has no special cases (Hisil, Wong, Carter and Dawson, Asiacrypt 2008).
#pragma once

#include "schemes/x25519/field.h"

namespace pqbatch::x25519 {

template <class Limbs>
struct Edwards {
  using Element = typename Field<Limbs>::Element;
  using Factor = typename Field<Limbs>::Factor;

  // (x/z, y/z), where t = x y / z.
  struct Point {
    Element x, y, z, t;
  };

  // A point as it is added to another: (y + x) / 2, (y - x) / 2 and d t. The paper has twice these,
  // and so twice z below, which would make f and g sums of three products.
  struct Addend {
    Factor half_sum, half_difference, dt;
  };

  // `both_z` is the product of the two points' z.
  static PQBATCH_INLINE constexpr Point sum(const Point& p, const Addend& q,
                                            const Element& both_z) {
    const Element a = (p.y - p.x) * q.half_difference;
    const Element b = (p.y + p.x) * q.half_sum;
    const Element c = p.t * q.dt;
    const Factor e = b - a;
    const Factor f = both_z - c;
    const Factor g = both_z + c;
    const Factor h = b + a;
    return {e * f, g * h, f * g, e * h};
  }
};

}  // namespace pqbatch::x25519
