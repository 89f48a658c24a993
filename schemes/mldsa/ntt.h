// The NTT and products in its domain (FIPS 204, Algorithms 41, 42 and 45 to 48). Constant time.
//
// Both domains keep the standard's order, so the matrix is multiplied as it is sampled.
#pragma once

#include "batching/arithmetic/butterflies.h"
#include "batching/gost/table_math.h"
#include "schemes/mldsa/field.h"

namespace pqbatch::mldsa {

constexpr int kZeta = 1753;  // of order 512
static_assert(power_mod(kZeta, 256, kQ) == kQ - 1);

template <class Isa>
class Ntt {
  using F = Field<Isa>;
  using P = WidePoly<Isa>;
  using V = typename P::V;
  using Order = Butterflies<P, Isa::kRegisters / 2>;
  static constexpr std::size_t kLayers = Order::kLayers;

 public:
  // In: at most kInputBound in size. Out: at most kForwardBound. `in` may be `out`.
  static PQBATCH_NOINLINE void forward(const P& in, P& out) {
    Order::template forward<Forward>(&in, &out);
  }

  // The inverse transform of the sum of a[j] b[j] for j < terms, which is at most kMaxL + 1.
  // Each b[j] is from `forward`, and so is the last a[j] or else it is below q like the others.
  // Out: at most kExcess outside [0, q].
  static PQBATCH_INLINE void multiply(std::size_t terms, const P* a, const P* b, P& out) {
    dot(terms, a, b, out);
    backward(out);
  }

  // R times the inverse. In: at most kSumBound in size.
  static PQBATCH_NOINLINE void backward(P& poly) { Order::template backward<Backward>(&poly); }

 private:
  static constexpr std::int64_t forward_bound(std::int64_t bound) {
    for (std::size_t layer = 0; layer < kLayers; ++layer) {
      bound += kQ + F::product_excess(bound);
    }
    return bound;
  }

  // The most that a sum or a difference of the last layer is, before its product.
  static constexpr std::int64_t backward_bound(std::int64_t bound) {
    for (std::size_t layer = 1; layer < kLayers; ++layer) {
      const std::int64_t product = kQ + F::product_excess(2 * bound);
      bound = 2 * bound > product ? 2 * bound : product;
    }
    return 2 * bound;
  }

 public:
  static constexpr std::int64_t kInputBound = kQ;
  static constexpr std::int64_t kForwardBound = forward_bound(kInputBound);
  static constexpr std::int64_t kSumBound =
      F::over_r_bound((std::int64_t{kMaxL} * kQ + kForwardBound) * kForwardBound);
  static constexpr std::int64_t kExcess = F::product_excess(backward_bound(kSumBound));
  // So no layer needs to reduce, and Field's `centred` and `canonical` take the result.
  static_assert(kForwardBound <= INT32_MAX && backward_bound(kSumBound) <= INT32_MAX &&
                kExcess < kQ / 2);

 private:
  // R / 256 undoes Montgomery's reduction of the sums, and the doubling in each backward layer.
  static constexpr std::int64_t kScale = (std::int64_t{1} << 32) / kDegree;

  struct Twiddles {
    typename F::Factors of_layer[kLayers][kButterflies / F::kLanes];
    typename F::Factors scale;
  };

  // The factor of each butterfly, in the order of Algorithm 41, or its inverse.
  static constexpr Twiddles twiddles(bool inverted) {
    Twiddles table{};
    for (std::size_t layer = 0; layer < kLayers; ++layer) {
      std::int64_t zeta = 0;
      for (std::size_t n = 0; n < kButterflies; ++n) {
        if (n % distance_in(layer) == 0) {
          const int exponent = bit_reversed((1U << layer) + n / distance_in(layer), kLayers);
          zeta = power_mod(kZeta, inverted ? 512 - exponent : exponent, kQ);
        }
        table.of_layer[layer][n / F::kLanes].set(n % F::kLanes,
                                                 inverted && layer == 0 ? zeta * kScale : zeta);
      }
    }
    for (std::size_t lane = 0; lane < F::kLanes; ++lane) {
      table.scale.set(lane, kScale);
    }
    return table;
  }

  template <bool Inverted>
  struct Direction {
    static constexpr Twiddles kTable = twiddles(Inverted);

    template <std::size_t Layer>
    static PQBATCH_INLINE typename F::Factor zeta(std::size_t first) {
      return F::factor(opaque(kTable).of_layer[Layer][first / F::kLanes]);
    }

    template <std::size_t Layer>
    PQBATCH_INLINE V times(V x, const typename F::Factor& w) const {
      return field.template times<(distance_in(Layer) > 1)>(x, w);
    }

    const F field{};
  };

  struct Forward : Direction<false> {
    template <std::size_t Layer>
    PQBATCH_INLINE void butterflies(V& a, V& b, const typename F::Factor& zeta) const {
      V t = this->template times<Layer>(b, zeta);
      Isa::settle(t);  // or gcc adds its two terms to each side in turn
      b = a - t;
      a = a + t;
    }
  };

  struct Backward : Direction<true> {
    template <std::size_t Layer>
    PQBATCH_INLINE void butterflies(V& a, V& b, const typename F::Factor& inverse_zeta) const {
      Isa::settle(a);  // or gcc makes slow horizontal sums of the shuffles before
      const V sum = a + b;
      b = this->template times<Layer>(a - b, inverse_zeta);
      Isa::settle(b);
      a = Layer == 0 ? this->template times<0>(sum, F::factor(opaque(this->kTable).scale)) : sum;
    }
  };

  // The products are summed in 64 bits, and reduced once.
  static PQBATCH_NOINLINE void dot(std::size_t terms, const P* a, const P* b, P& sum) {
    constexpr std::size_t kHeld = Isa::kRegisters / 4;
    const F field;
    PQBATCH_NO_UNROLL
    for (std::size_t v = 0; v < P::kVectors; v += kHeld) {
      typename F::Sums sums[kHeld];
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < kHeld; ++i) {
        sums[i] = Isa::products((a->vectors + v)[i], (b->vectors + v)[i]);
      }
      PQBATCH_NO_UNROLL
      for (std::size_t j = 1; j < terms; ++j) {
        PQBATCH_UNROLL
        for (std::size_t i = 0; i < kHeld; ++i) {
          const auto products = Isa::products((a[j].vectors + v)[i], (b[j].vectors + v)[i]);
          sums[i].first += products.first;
          sums[i].second += products.second;
        }
      }
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < kHeld; ++i) {
        (sum.vectors + v)[i] = field.over_r(sums[i]);
      }
    }
  }
};

}  // namespace pqbatch::mldsa
