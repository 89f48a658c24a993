// The two sides of SIDH: A takes steps of degree 4, and B of degree 3. M and S are a product and a
// square in Fp2. With kernel (x : z), the image of (X : Z) is made of F = Xx - Zz and G = Xz - Zx.
#pragma once

#include "schemes/sidh/isogeny/bases.h"
#include "schemes/sidh/isogeny/curve.h"
#include "schemes/sidh/sizes.h"

namespace pqbatch::sidh {

// 2F and 2G, in 2M.
template <class Field>
struct Crossed {
  PQBATCH_INLINE Crossed(const Mixed<Field>& point, const Mixed<Field>& kernel)
      : Crossed(point.sum * kernel.difference, point.difference * kernel.sum) {}

  Fp2<Field, 4> f;
  Fp2<Field, 4> g;

 private:
  PQBATCH_INLINE Crossed(const Fp2<Field>& a, const Fp2<Field>& b) : f(b + a), g(b - a) {}
};

template <class Field>
struct SideB;

template <class Field>
struct SideA {
  using Prime = typename Field::Prime;
  using Other = SideB<Field>;
  static constexpr const BasisDigits& kBasis = Bases<Prime>::kTwo;
  static constexpr std::size_t kScalarBits = Sizes<Prime>::kScalarBitsA;
  static constexpr std::size_t kSteps = (Prime::kTwos + 1) / 2;
  static constexpr bool kFirstStepIsShort = Prime::kTwos % 2 == 1;
  // Of `multiply` and `push`, where M is 20, S 15 and a sum 1.
  static constexpr std::size_t kMultiplyCost = 228;
  static constexpr std::size_t kPushCost = 156;

  // a24 = u/v.
  struct Curve {
    Fp2<Field> u;
    Fp2<Field> v;
  };

  static Curve curve(const Fraction<Field>& a24) { return {a24.x, a24.z}; }
  static Fraction<Field> a24(const Curve& curve) { return {curve.u, curve.v}; }

  // r = 4p, in 8M + 4S.
  static void multiply(Point<Field>& r, const Point<Field>& p, const Curve& curve) {
    double_point(r, p, curve);
    double_point(r, r, curve);
  }

  // The lanes in which the first step cannot take this kernel: its order is not that step's
  // degree, or it lies above (0, 0).
  static LaneMask unfit_lanes(Point<Field> kernel, const Curve& curve) {
    if constexpr (!kFirstStepIsShort) {
      double_point(kernel, kernel, curve);
    }
    const LaneMask early = zero_lanes(kernel.x) | zero_lanes(kernel.z);
    double_point(kernel, kernel, curve);
    return early | ~zero_lanes(kernel.z);
  }

  class Step {
   public:
    // Moves `curve` to the codomain, (x^4 : z^4).
    Step(const Point<Field>& kernel, Curve& curve) : kernel_(kernel), zz_(square(twice(kernel.z))) {
      curve = {square(square(twice(kernel.x))), square(zz_)};
    }

    // To (F^2 (F^2 + e) : G^2 (G^2 - e)) with e = z^2 (X^2 - Z^2), in 6M + 2S.
    PQBATCH_NOINLINE void push(Point<Field>& p) const {
      const Mixed<Field> mixed(p);
      const Crossed<Field> crossed(mixed, kernel_);
      const auto e = mixed.sum * mixed.difference * zz_;
      const auto ff = square(crossed.f);
      const auto gg = square(crossed.g);
      sidh::multiply(p.x, ff, ff + e);
      sidh::multiply(p.z, gg, gg - e);
    }

   private:
    Mixed<Field> kernel_;
    Fp2<Field> zz_;  // (2z)^2
  };

  // Of degree 2, where eA is odd.
  class ShortStep {
   public:
    ShortStep(const Point<Field>& kernel, Curve& curve) : kernel_(kernel) {
      curve = {(kernel.z - kernel.x) * kernel_.sum, square(kernel.z)};
    }

    void push(Point<Field>& p) const {
      const Crossed<Field> crossed(Mixed<Field>(p), kernel_);
      p = {p.x * crossed.f, p.z * crossed.g};
    }

   private:
    Mixed<Field> kernel_;
  };

 private:
  static PQBATCH_NOINLINE void double_point(Point<Field>& r, const Point<Field>& p,
                                            const Curve& curve) {
    const auto f = square(p.x + p.z);
    const auto g = square(p.x - p.z);
    const auto vg = curve.v * g;
    const auto gap = f - g;
    sidh::multiply(r.x, vg, f);
    sidh::multiply(r.z, gap, vg + curve.u * gap);
  }
};

template <class Field>
struct SideB {
  using Prime = typename Field::Prime;
  using Other = SideA<Field>;
  static constexpr const BasisDigits& kBasis = Bases<Prime>::kThree;
  static constexpr std::size_t kScalarBits = Sizes<Prime>::kScalarBitsB;
  static constexpr std::size_t kSteps = Prime::kThrees;
  static constexpr bool kFirstStepIsShort = false;
  static constexpr std::size_t kMultiplyCost = 224;
  static constexpr std::size_t kPushCost = 114;

  // (u : w) = (A + 2 : A - 2).
  struct Curve {
    Fp2<Field> u;
    Fp2<Field> w;
  };

  static Curve curve(const Fraction<Field>& a24) { return {a24.x, reduced(a24.x - a24.z)}; }
  static Fraction<Field> a24(const Curve& curve) { return {curve.u, reduced(curve.u - curve.w)}; }

  // r = 3p, in 7M + 5S.
  static PQBATCH_NOINLINE void multiply(Point<Field>& r, const Point<Field>& p,
                                        const Curve& curve) {
    const auto f = square(p.x + p.z);
    const auto g = square(p.x - p.z);
    const auto uf = curve.u * f;
    const auto wg = curve.w * g;
    const auto odd = (square(twice(p.x)) - f - g) * (uf - wg);
    const auto even = wg * g - uf * f;
    sidh::multiply(r.x, p.x, square(even + odd));
    sidh::multiply(r.z, p.z, square(even - odd));
  }

  // The lanes in which the kernel's order is not 3.
  static LaneMask unfit_lanes(Point<Field> kernel, const Curve& curve) {
    const LaneMask early = zero_lanes(kernel.z);
    multiply(kernel, kernel, curve);
    return early | ~zero_lanes(kernel.z);
  }

  class Step {
   public:
    // Moves `curve` to the codomain, ((3x + z)^3 (x - z) : (3x - z)^3 (x + z)).
    Step(const Point<Field>& kernel, Curve& curve) : kernel_(kernel) {
      const auto s = square(kernel_.sum);
      const auto d = square(kernel_.difference);
      const auto q = square(twice(kernel.x));
      sidh::multiply(curve.u, q - s, twice(q + s) - d);
      sidh::multiply(curve.w, q - d, twice(q + d) - s);
    }

    // To (X F^2 : Z G^2), in 4M + 2S.
    PQBATCH_NOINLINE void push(Point<Field>& p) const {
      const Crossed<Field> crossed(Mixed<Field>(p), kernel_);
      sidh::multiply(p.x, p.x, square(crossed.f));
      sidh::multiply(p.z, p.z, square(crossed.g));
    }

   private:
    Mixed<Field> kernel_;
  };
};

// Clears the bits of a scalar's last byte that the side does not use.
template <class Side>
void trim_scalar(std::uint8_t* scalar) {
  scalar[(Side::kScalarBits - 1) / 8] &= 0xFFU >> (0 - Side::kScalarBits) % 8;
}

}  // namespace pqbatch::sidh
