// Montgomery's ladder (RFC 7748, section 5), which has the RFC's names. Constant time.
//
// Its steps keep two multiples of a point whose difference is that point, (x2 : z2) and (x3 : z3).
// A step doubles one of them into the first place, and adds the two into the second. It doubles
// the second where the scalar's bit differs from the one before. A scalar ends in a zero, so the
// result is in the first place.
#pragma once

#include "schemes/x25519/field.h"
#include "schemes/x25519/scalars.h"

namespace pqbatch::x25519 {

constexpr std::uint64_t kA24 = (486662 - 2) / 4;

template <class Limbs>
class Ladder {
  using F = Field<Limbs>;
  using Element = typename F::Element;
  using Factor = typename F::Factor;
  using Lanes = typename F::Lanes;

 public:
  // An item in each lane. A step is five products and four squares.
  static PQBATCH_NOINLINE Fraction<Element> in_each_lane(const Scalars<Lanes>& k,
                                                         const Element& u) {
    const Factor x1 = u;
    Element x2 = F::constant(1);
    Element z2 = F::constant(0);
    Element x3 = u;
    Element z3 = F::constant(1);
    for (std::size_t t = 255; t-- > 0;) {
      const Lanes swap = swaps_at(k, t);
      const Factor a = x2 + z2;
      const Factor b = x2 - z2;
      const Factor c = x3 + z3;
      const Factor d = x3 - z3;
      // A swap only exchanges these two, which the sum does not notice.
      const Element da = d * a;
      const Element cb = c * b;
      const Element aa = F::square(F::select(swap, c, a));
      const Element bb = F::square(F::select(swap, d, b));
      const Factor e = aa - bb;
      const Element z3_over_x1 = F::square(da - cb);
      x3 = F::square(da + cb);
      x2 = aa * bb;
      z2 = e * (aa + F::scale(e, kA24));
      z3 = x1 * z3_over_x1;
    }
    return {x2, z2};
  }

  // An item in each four lanes, for a batch that would leave most of them empty. A step is then
  // three products. The four have the same k and u, and the result is in the first of them.
  static PQBATCH_NOINLINE Fraction<Element> in_four_lanes(const Scalars<Lanes>& k,
                                                          const Element& u) {
    const Element zero = F::constant(0);
    const Element one = F::constant(1);
    const Factor a24 = F::constant(kA24);
    const Factor ones_x1 = F::template pick<0, 1, 2, 7>(one, u);
    // x2, z2, x3, z3
    Element points = F::template pick<0, 1, 6, 3>(F::template pick<0, 5, 2, 3>(one, zero), u);
    for (std::size_t t = 255; t-- > 0;) {
      points = F::select(swaps_at(k, t), F::template pick<2, 3, 0, 1>(points), points);
      const Factor abcd = sums_and_differences(points);
      // AA, BB, CB, DA
      const Element first = abcd * F::template pick<0, 1, 1, 0>(abcd);
      // AA + BB, E, CB + DA, CB - DA
      const Element mixed = sums_and_differences(first);
      const Factor left = F::template pick<5, 1, 2, 3>(mixed, first);
      const Factor right = F::template pick<4, 1, 2, 3>(mixed, first);
      // BB AA, E a24, x3, z3 / x1
      const Element second = left * F::template pick<0, 5, 2, 3>(right, a24);
      points = (second + F::template pick<0, 4, 2, 3>(zero, first)) *
               F::template pick<0, 5, 2, 3>(ones_x1, left);
    }
    return {points, F::template pick<1, 1, 1, 1>(points)};
  }

 private:
  static PQBATCH_INLINE Lanes swaps_at(const Scalars<Lanes>& k, std::size_t t) {
    return F::mask_of(k.from_bit(t) ^ k.from_bit(t + 1));
  }

  // (a, b, c, d) becomes (a + b, a - b, c + d, c - d).
  static PQBATCH_INLINE Element sums_and_differences(const Element& v) {
    const Element partners = F::template pick<1, 0, 3, 2>(v);
    return partners + F::template pick<0, 5, 2, 7>(v, F::constant(0) - v);
  }
};

}  // namespace pqbatch::x25519
