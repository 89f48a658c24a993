// The kernel point P + kQ, for a scalar in each lane. No branch or address depends on k.
#pragma once

#include <vector>

#include "batching/base/rows.h"
#include "schemes/sidh/isogeny/quotients.h"
#include "schemes/sidh/isogeny/sides.h"

namespace pqbatch::sidh {

template <class Field>
using Scalars = LanePointers<const std::uint8_t, Field::kLanes>;

// Scans k from its low bit, while Q doubles. A 1 takes P to P + Q, and a 0 takes P - Q to P - 2Q;
// either is a differential addition whose known point is the other of the two.
template <class Field>
class Ladder {
 public:
  Ladder(const Basis<Field>& basis, const Scalars<Field>& scalars)
      : moving_(whole(basis.x[0])), known_(whole(basis.x[2])), scalars_(scalars) {}

  // One bit, for Q with (x + z)/(x - z) = ratio, in 3M + 2S.
  PQBATCH_NOINLINE void step(const Fp2<Field>& ratio) {
    choose(next_zeros());
    add((moving_.x - moving_.z) * ratio, moving_.x + moving_.z);
  }

  // The bits up to `end`, with Q = q at the first of them, in 7M + 4S each.
  PQBATCH_NOINLINE Point<Field> finish(std::size_t end, Point<Field> q, const Fp2<Field>& a24) {
    while (bit_ < end) {
      const Mixed<Field> mixed(q);
      choose(next_zeros());
      add((moving_.x - moving_.z) * mixed.sum, (moving_.x + moving_.z) * mixed.difference);
      double_into(q, mixed, a24);
    }
    choose(0);
    return moving_;
  }

  static PQBATCH_NOINLINE void double_into(Point<Field>& r, const Mixed<Field>& p,
                                           const Fp2<Field>& a24) {
    const auto f = square(p.sum);
    const auto g = square(p.difference);
    const auto gap = f - g;
    multiply(r.x, f, g);
    multiply(r.z, gap, g + a24 * gap);
  }

 private:
  LaneMask next_zeros() {
    LaneMask ones = 0;
    for (std::size_t lane = 0; lane < Field::kLanes; ++lane) {
      ones |= LaneMask{scalars_.lane[lane][bit_ / 8] >> bit_ % 8 & 1U} << lane;
    }
    ++bit_;
    return ~ones;
  }

  // Leaves P - Q in moving_ in these lanes, and P in the others.
  void choose(LaneMask lanes) {
    swap_lanes(lanes ^ swapped_, moving_.x, known_.x);
    swap_lanes(lanes ^ swapped_, moving_.z, known_.z);
    swapped_ = lanes;
  }

  template <Word Bound>
  PQBATCH_INLINE void add(const Fp2<Field>& f, const Fp2<Field, Bound>& g) {
    multiply(moving_.x, known_.z, square(f + g));
    multiply(moving_.z, known_.x, square(f - g));
  }

  Point<Field> moving_;
  Point<Field> known_;
  Scalars<Field> scalars_;
  LaneMask swapped_ = 0;
  std::size_t bit_ = 0;
};

// For a basis that each lane has to itself.
template <class Side, class Field>
Point<Field> kernel_point(const Basis<Field>& basis, const Fp2<Field>& a24,
                          const Scalars<Field>& scalars) {
  return Ladder<Field>(basis, scalars).finish(Side::kScalarBits, whole(basis.x[1]), a24);
}

template <class Field>
PQBATCH_NOINLINE typename Field::Element element_from_hex(const char* digits) {
  return Field::from_integer(Field::Number::from_hex(digits));
}

// For a public basis that is the same in every lane and serves many scalars: Q's doublings are
// made once.
template <class Side, class Field>
class FixedBasis {
 public:
  FixedBasis(const Basis<Field>& basis, const Fp2<Field>& a24)
      : basis_(basis), a24_(a24), last_(whole(basis.x[1])), ratios_(kTabulated) {
    Quotients<Field, 1> ratios(kTabulated, Options{});
    for (std::size_t bit = 0; bit < kTabulated; ++bit) {
      const Mixed<Field> mixed(last_);
      ratios.set(bit, {{reduced(mixed.sum), reduced(mixed.difference)}});
      Ladder<Field>::double_into(last_, mixed, a24);
    }
    ratios.divide(kTabulated);
    for (std::size_t bit = 0; bit < kTabulated; ++bit) {
      const Fp2<Field> ratio = ratios.get(bit);
      Arithmetic::first_lane(ratios_[bit].re, ratio.re);
      Arithmetic::first_lane(ratios_[bit].im, ratio.im);
    }
  }

  // The side's basis on the starting curve, A = 6.
  static const FixedBasis& standard() {
    static const FixedBasis kStandard(standard_basis(), reduced(twice(fp2_one<Field>())));
    return kStandard;
  }

  const Basis<Field>& basis() const { return basis_; }
  Fraction<Field> a24() const { return whole(a24_); }

  Point<Field> kernel_point(const Scalars<Field>& scalars) const {
    Ladder<Field> ladder(basis_, scalars);
    Fp2<Field> ratio;
    for (const auto& constant : ratios_) {
      Arithmetic::broadcast(ratio.re, constant.re);
      Arithmetic::broadcast(ratio.im, constant.im);
      ladder.step(ratio);
    }
    return ladder.finish(Side::kScalarBits, last_, a24_);
  }

 private:
  using Arithmetic = typename Field::Arithmetic;
  // Side A's last doubling but one has order 4, where x - z may be 0.
  static constexpr std::size_t kTabulated = Side::kScalarBits - 2;

  static Basis<Field> standard_basis() {
    Basis<Field> basis;
    for (std::size_t k = 0; k < 3; ++k) {
      basis.x[k].re = element_from_hex<Field>(Side::kBasis[k][0]);
      basis.x[k].im = element_from_hex<Field>(Side::kBasis[k][1]);
    }
    return basis;
  }

  Basis<Field> basis_;
  Fp2<Field> a24_;
  Point<Field> last_;  // the first doubling that is not tabulated
  std::vector<Complex<typename Field::Constant>> ratios_;
};

}  // namespace pqbatch::sidh
