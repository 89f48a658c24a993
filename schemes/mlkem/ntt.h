// The NTT and products in its domain (FIPS 203, Algorithms 9 to 12). Constant time.
//
// Both domains keep the standard's order, so the matrix is multiplied as it is sampled.
#pragma once

#include "schemes/mlkem/ntt_tables.h"

namespace pqbatch::mlkem {

template <class Isa>
class Ntt {
  using F = Field<Isa>;
  using V = typename F::V;
  static constexpr std::size_t kLanes = Poly<Isa>::kLanes;
  static constexpr std::size_t kVectors = Poly<Isa>::kVectors;

 public:
  // One side of a product, laid out for the other's pairs (a0, a1): Algorithm 12 is
  // c0 = (a0, a1) . (b0, gamma b1) and c1 = (a0, a1) . (b1, b0).
  struct Operand {
    struct {
      V for_even;
      V for_odd;
    } vectors[kVectors];
  };

  // The factors that an operand can be given. The second is Algorithm 10's last step.
  static constexpr int kOne = 1;
  static constexpr int kOneOver128 = 3303;
  static_assert(128 * kOneOver128 % kQ == 1);

  // In: at most kInputBound in size. Out: at most kForwardBound.
  static PQBATCH_INLINE void forward(Poly<Isa>* polys, std::size_t count) {
    transform<Forward>(polys, count);
  }

  // 128 times the inverse. In: at most kProductBound in size. Out: at most kBackwardBound.
  static PQBATCH_INLINE void backward(Poly<Isa>* polys, std::size_t count) {
    transform<Backward>(polys, count);
  }

  // Scale times the result of `forward`. The factor R is for `dot` to divide by.
  template <int Scale>
  static PQBATCH_NOINLINE void prepare(const Poly<Isa>& poly, Operand& operand) {
    const F field;
    const auto scale = F::template factor<centred_mod_q(Scale * (1 << 16))>();
    const auto& gammas = opaque(kOnesAndGammas);
    for (std::size_t v = 0; v < kVectors; ++v) {
      const V b = field.times(poly.vectors[v], scale);
      const auto pairs = bit_cast<typename F::Sums>(b);
      operand.vectors[v] = {field.times(b, F::factor(gammas, v * kLanes)),
                            bit_cast<V>(pairs << 16 | pairs >> 16)};
    }
  }

  // The sum of a[j] b[j] for j < k, where a has coefficients in [0, 2^12). It is reduced once.
  // Out: at most kProductBound in size.
  static PQBATCH_INLINE void dot(std::size_t k, const Poly<Isa>* const* a, const Operand* b,
                                 Poly<Isa>& sum) {
    (k == 2 ? dot_of_rank<2> : k == 3 ? dot_of_rank<3> : dot_of_rank<4>)(a, b, sum);
  }

 private:
  // Sums double in each backward layer, so these two reduce theirs.
  static constexpr bool reduces_sums(std::size_t layer) { return layer == 4 || layer == 1; }

  static constexpr int forward_bound(int bound) {
    for (std::size_t layer = 0; layer < kLayers; ++layer) {
      bound += F::product_bound(bound);
    }
    return bound;
  }

  // Or more than a lane holds, if a sum on the way is.
  static constexpr int backward_bound(int bound) {
    for (std::size_t layer = kLayers; layer-- > 0 && bound <= INT16_MAX;) {
      const int sum = 2 * bound;
      bound = reduces_sums(layer) && sum <= INT16_MAX ? F::product_bound(sum) : sum;
    }
    return bound;
  }

 public:
  static constexpr int kInputBound = (kQ + 1) / 2;
  static constexpr int kForwardBound = forward_bound(kInputBound);
  static constexpr int kProductBound =
      F::over_r_bound(2 * kMaxRank * (1 << kCoeffBits) * F::product_bound(kForwardBound));
  static constexpr int kBackwardBound = backward_bound(kProductBound);
  // With room for the terms that K-PKE adds.
  static_assert(kForwardBound + kProductBound <= INT16_MAX && kBackwardBound + kQ <= INT16_MAX);

 private:
  static constexpr std::size_t kHeld = 8;

  // Where a polynomial is only kHeld vectors, a layer is too short to hide its own latency. Then
  // the registers take two or three at a time.
  template <class Way>
  static PQBATCH_INLINE void transform(Poly<Isa>* polys, std::size_t count) {
    if constexpr (kVectors == kHeld) {
      for (; count % 3 != 0 && count >= 2; count -= 2, polys += 2) {
        side_by_side<Way, 2>(polys);
      }
      for (; count >= 3; count -= 3, polys += 3) {
        side_by_side<Way, 3>(polys);
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      side_by_side<Way, 1>(polys + i);
    }
  }

  template <class Way, std::size_t Count>
  static PQBATCH_NOINLINE void side_by_side(Poly<Isa>* polys) {
    using Order = Butterflies<Poly<Isa>, kHeld, Count>;
    static_assert(Order::kLayers == kLayers);
    if constexpr (std::is_same_v<Way, Forward>) {
      Order::template forward<Way>(polys, polys);
    } else {
      Order::template backward<Way>(polys);
    }
  }

  template <const Twiddles& Table>
  struct Direction {
    template <std::size_t Layer>
    static PQBATCH_INLINE typename F::Factor zeta(std::size_t first) {
      return F::factor(opaque(Table).of_layer[Layer], first);
    }

    const F field{};
  };

  struct Forward : Direction<kForward> {
    template <std::size_t Layer>
    PQBATCH_INLINE void butterflies(V& a, V& b, const typename F::Factor& zeta) const {
      V t = this->field.times(b, zeta);
      Isa::settle(t);  // or gcc adds its two terms to each side in turn
      b = a - t;
      a = a + t;
    }
  };

  struct Backward : Direction<kBackward> {
    template <std::size_t Layer>
    PQBATCH_INLINE void butterflies(V& a, V& b, const typename F::Factor& inverse_zeta) const {
      const V sum = a + b;
      b = this->field.times(a - b, inverse_zeta);
      a = reduces_sums(Layer) ? this->field.reduce(sum) : sum;
    }
  };

  template <std::size_t Rank>
  static PQBATCH_NOINLINE void dot_of_rank(const Poly<Isa>* const* row, const Operand* b,
                                           Poly<Isa>& sum) {
    const F field;
    const Poly<Isa>* a[Rank];  // a copy, which no store can alias
    std::memcpy(static_cast<void*>(a), static_cast<const void*>(row), sizeof a);
    PQBATCH_NO_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      typename F::Sums even{};
      typename F::Sums odd{};
      PQBATCH_UNROLL
      for (std::size_t j = 0; j < Rank; ++j) {
        even += Isa::dot_pairs(a[j]->vectors[v], b[j].vectors[v].for_even);
        odd += Isa::dot_pairs(a[j]->vectors[v], b[j].vectors[v].for_odd);
      }
      sum.vectors[v] = field.over_r(even, odd);
    }
  }
};

}  // namespace pqbatch::mlkem
