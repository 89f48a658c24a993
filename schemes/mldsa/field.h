// Arithmetic modulo q in signed 32-bit lanes. Constant time: every division is the compiler's.
#pragma once

#include "schemes/mldsa/params.h"

namespace pqbatch::mldsa {

// round(a / q). q is odd, so there are no ties.
constexpr std::int64_t over_q(std::int64_t a) { return (a + (a < 0 ? -kQ : kQ) / 2) / kQ; }

constexpr std::int64_t centred_mod_q(std::int64_t a) { return a - over_q(a) * kQ; }

template <class Isa>
struct Field {
  using V = typename WidePoly<Isa>::V;
  using Signed = Register<std::int32_t, Isa>;
  using Sums = typename Isa::Products;
  static constexpr std::size_t kLanes = WidePoly<Isa>::kLanes;

  // A constant for each lane, ready for Barrett's product.
  struct alignas(V) Factors {
    std::int32_t value[kLanes];     // w, with |w| < q / 2
    std::int32_t quotient[kLanes];  // w / q, as a fraction

    constexpr void set(std::size_t lane, std::int64_t w) {
      value[lane] = static_cast<std::int32_t>(centred_mod_q(w));
      quotient[lane] = static_cast<std::int32_t>(over_q(centred_mod_q(w) * kOne));
    }
  };

  struct Factor {
    V value;
    V quotient;
  };

  static PQBATCH_INLINE Factor factor(const Factors& table) {
    return {load<V>(table.value), load<V>(table.quotient)};
  }

  // How far outside [0, q] the result of `times` can be, if |x| is at most `bound`. The estimate of
  // the quotient is rounded down, and its fraction is off by at most half a unit.
  static constexpr std::int64_t product_excess(std::int64_t bound) {
    return bound * kQ / (2 * kOne) + 1;
  }

  // The most that `over_r` gives, in size.
  static constexpr std::int64_t over_r_bound(std::int64_t bound) {
    return kQ / 2 + (bound >> 32) + 2;
  }

  // Barrett's product: x w less an estimate of its quotient times q. Only the low 32 bits of either
  // term are computed, since their difference is small. EqualPairs is as in the tag.
  template <bool EqualPairs>
  PQBATCH_INLINE V times(V x, const Factor& w) const {
    return x * w.value - Isa::template mul_fraction<EqualPairs>(x, w.quotient) * q;
  }

  // Montgomery's reduction, which divides by R = 2^32.
  PQBATCH_INLINE V over_r(const Sums& sums) const {
    constexpr std::uint32_t kInverse = 58728449;
    static_assert(kQ * kInverse == 1);
    const Sums multiple = Isa::products(Isa::low_halves(sums) * constant<kInverse>(), q);
    return Isa::high_halves({sums.first - multiple.first, sums.second - multiple.second});
  }

  // The representative in [0, q), of an x in [-q, 2q).
  PQBATCH_INLINE V canonical(V x) const {
    x = x + q < x ? x + q : x;
    return x - q < x ? x - q : x;
  }

  // The representative of the least size, of an x in (-q/2, 3q/2).
  PQBATCH_INLINE V centred(V x) const { return Signed(x) > kQ / 2 ? x - q : x; }

  const V q = constant<kQ>();

 private:
  static constexpr std::int64_t kOne = std::int64_t{1} << Isa::kFractionBits;

  template <std::uint32_t Value>
  static PQBATCH_INLINE V constant() {
    static constexpr std::uint32_t kValue = Value;
    return V{} + opaque(kValue);
  }
};

// Whether any number that it was shown is `bound` or more, unsigned. Constant time.
template <class Isa>
class Limit {
  using V = typename WidePoly<Isa>::V;

 public:
  PQBATCH_INLINE explicit Limit(std::uint32_t bound) : bound_(bound) {}

  PQBATCH_INLINE void see(V x) { most_ = x > most_ ? x : most_; }

  PQBATCH_INLINE bool is_reached() const {
    return Isa::signs(typename Isa::U16(most_ >= bound_)) != 0;
  }

 private:
  std::uint32_t bound_;
  V most_{};
};

// The same for the sizes of signed numbers: the test of the infinity norm.
template <class Isa>
class NormLimit {
 public:
  PQBATCH_INLINE explicit NormLimit(std::uint32_t bound)
      : offset_(bound - 1), limit_(2 * bound - 1) {}

  PQBATCH_INLINE void see(typename WidePoly<Isa>::V x) { limit_.see(x + offset_); }
  PQBATCH_INLINE bool is_reached() const { return limit_.is_reached(); }

 private:
  std::uint32_t offset_;
  Limit<Isa> limit_;
};

}  // namespace pqbatch::mldsa
