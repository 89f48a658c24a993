// Matrix-vector products by an incomplete NTT modulo one prime, in NEON's 32-bit lanes, with the
// asymmetric multiplication of Becker, Hwang, Kannwischer, Yang and Yang (TCHES 2022).
//
// Six layers, in two passes of three, leave 64 leaves modulo x^4 - w. A leaf is one register, so
// nothing is ever transposed. The members are those of ToomCook. Constant time.
#pragma once

#include "batching/arithmetic/poly.h"
#include "batching/isa/neon.h"
#include "schemes/saber/ntt_neon_tables.h"
#include "schemes/saber/params.h"

namespace pqbatch::saber {

template <class Isa>
class NeonNtt {
  using V = int32x4_t;
  static constexpr std::size_t kLeaves = ntt32::kLeaves;
  static constexpr std::size_t kBlock = ntt32::kBlock;

 public:
  struct Operand {
    V leaves[kLeaves];
  };
  // Each leaf s with w s before it, so that x^i s is the four words from word 4 - i on.
  struct SecretOperand {
    V leaves[kLeaves][2];
  };
  using Product = Operand;
  static constexpr std::int64_t kMaxResult = ntt32::bound::kMaxResult;

  static PQBATCH_NOINLINE void transform(const Poly<Isa>& poly, Operand& out) {
    upper_layers(poly, [&](std::size_t k) -> V& { return out.leaves[k]; });
    PQBATCH_NO_UNROLL
    for (std::size_t block = 0; block < kBlock; ++block) {
      V* const leaves = out.leaves + kBlock * block;
      V v[kBlock];
      each([&](std::size_t k) { v[k] = leaves[k]; });
      forward<1>(v, Factors(tables().forward[1 + block]));
      each([&](std::size_t k) { leaves[k] = v[k]; });
    }
  }

  static PQBATCH_NOINLINE void transform(const Poly<Isa>& poly, SecretOperand& out) {
    upper_layers(poly, [&](std::size_t k) -> V& { return out.leaves[k][1]; });
    PQBATCH_NO_UNROLL
    for (std::size_t block = 0; block < kBlock; ++block) {
      auto* const leaves = out.leaves + kBlock * block;
      V v[kBlock];
      each([&](std::size_t k) { v[k] = leaves[k][1]; });
      forward<1>(v, Factors(tables().forward[1 + block]));
      store_with_multiples(leaves, v, Factors(tables().leaves[block]),
                           std::make_index_sequence<kBlock>{});
    }
  }

  template <std::size_t Rows, std::size_t Rank>
  static PQBATCH_NOINLINE void multiply(const Operand (&matrix)[Rows][Rank],
                                        const SecretOperand (&vector)[Rank], Product* products) {
    const V modulus = constant(ntt32::kModulus);
    const V negated_inverse = constant(ntt32::kNegatedInverse);
    PQBATCH_NO_UNROLL
    for (std::size_t leaf = 0; leaf < kLeaves; ++leaf) {
      Sum sums[Rows];
      PQBATCH_UNROLL
      for (std::size_t j = 0; j < Rank; ++j) {
        const V ws = vector[j].leaves[leaf][0];
        const V s = vector[j].leaves[leaf][1];
        const V shifted[] = {s, vextq_s32(ws, s, 3), vextq_s32(ws, s, 2), vextq_s32(ws, s, 1)};
        PQBATCH_UNROLL
        for (std::size_t i = 0; i < Rows; ++i) {
          sums[i].add_product(j == 0, matrix[i][j].leaves[leaf], shifted);
        }
      }
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Rows; ++i) {
        products[i].leaves[leaf] = sums[i].reduced(modulus, negated_inverse);
      }
    }
  }

  // Spoils `product`.
  static PQBATCH_NOINLINE void recover(Product& product, Poly<Isa>& poly) {
    PQBATCH_NO_UNROLL
    for (std::size_t block = 0; block < kBlock; ++block) {
      V* const leaves = product.leaves + kBlock * block;
      V v[kBlock];
      each([&](std::size_t k) { v[k] = leaves[k]; });
      backward<1>(v, Factors(tables().backward[1 + block]), false);
      each([&](std::size_t k) { leaves[k] = v[k]; });
    }
    const Factors factors(tables().backward[0]);
    PQBATCH_NO_UNROLL
    for (std::size_t pair = 0; pair < kBlock / 2; ++pair) {
      V low[kBlock];
      V high[kBlock];
      each([&](std::size_t k) {
        low[k] = product.leaves[kBlock * k + 2 * pair];
        high[k] = product.leaves[kBlock * k + 2 * pair + 1];
      });
      backward<1>(low, factors, true);
      backward<1>(high, factors, true);
      each([&](std::size_t k) {
        poly.vectors[kBlock / 2 * k + pair] = vuzp1q_u16(uint16x8_t(low[k]), uint16x8_t(high[k]));
      });
    }
  }

 private:
  static PQBATCH_INLINE const ntt32::Tables& tables() {
    static constexpr ntt32::Tables kTables = ntt32::make_tables();
    return opaque(kTables);
  }

  // Hidden from the compiler, which would multiply by it with shifts and sums.
  static PQBATCH_INLINE V constant(std::int64_t value) {
    V lanes = vdupq_n_s32(static_cast<std::int32_t>(value));
    __asm__("" : "+w"(lanes));
    return lanes;
  }

  template <class Step>
  static PQBATCH_INLINE void each(Step step) {
    PQBATCH_UNROLL
    for (std::size_t k = 0; k < kBlock; ++k) {
      step(k);
    }
  }

  class Factors {
   public:
    PQBATCH_INLINE explicit Factors(const ntt32::Factors& table)
        : pairs_{vld1q_s32(table.words), vld1q_s32(table.words + 4), vld1q_s32(table.words + 8),
                 vld1q_s32(table.words + 12)} {}

    // Barrett's product. As an intrinsic, the multiplication by a lane would copy that lane first.
    template <std::size_t K>
    PQBATCH_INLINE V times(V a) const {
      V product;
      __asm__("mul %0.4s, %1.4s, %2.s[%3]"
              : "=w"(product)
              : "w"(a), "w"(pairs_[K / 2]), "i"(K % 2 * 2));
      return vmlsq_s32(product, vqrdmulhq_laneq_s32(a, pairs_[K / 2], K % 2 * 2 + 1), modulus_);
    }

   private:
    V pairs_[kBlock / 2];
    V modulus_ = constant(ntt32::kModulus);
  };

  // Node K of a block covers this many of its vectors.
  static constexpr std::size_t span(std::size_t node) { return node < 2 ? 8 : node < 4 ? 4 : 2; }

  // Node K and all below it, on its own vectors.
  template <std::size_t K>
  static PQBATCH_INLINE void forward(V* v, const Factors& factors) {
    constexpr std::size_t kHalf = span(K) / 2;
    PQBATCH_UNROLL
    for (std::size_t k = 0; k < kHalf; ++k) {
      const V product = factors.template times<K>(v[k + kHalf]);
      v[k + kHalf] = v[k] - product;
      v[k] += product;
    }
    if constexpr (kHalf > 1) {
      forward<2 * K>(v, factors);
      forward<2 * K + 1>(v + kHalf, factors);
    }
  }

  // Factor 0 reduces the first sum of the top node, or on the last pass scales all its sums.
  template <std::size_t K>
  static PQBATCH_INLINE void backward(V* v, const Factors& factors, bool is_last) {
    constexpr std::size_t kHalf = span(K) / 2;
    if constexpr (kHalf > 1) {
      backward<2 * K>(v, factors, is_last);
      backward<2 * K + 1>(v + kHalf, factors, is_last);
    }
    PQBATCH_UNROLL
    for (std::size_t k = 0; k < kHalf; ++k) {
      const V sum = v[k] + v[k + kHalf];
      v[k + kHalf] = factors.template times<K>(v[k] - v[k + kHalf]);
      v[k] = K == 1 && (k == 0 || is_last) ? factors.template times<0>(sum) : sum;
    }
  }

  // The first layer leaves its second half negated, which cancels in every product.
  template <class Place>
  static PQBATCH_INLINE void upper_layers(const Poly<Isa>& poly, Place place) {
    const Factors factors(tables().forward[0]);
    const int16x8_t root = vdupq_n_s16(ntt32::kRootOfMinusOne);
    PQBATCH_NO_UNROLL
    for (std::size_t pair = 0; pair < kBlock / 2; ++pair) {
      V low[kBlock];
      V high[kBlock];
      PQBATCH_UNROLL
      for (std::size_t k = 0; k < kBlock / 2; ++k) {
        const auto a = int16x8_t(poly.vectors[kBlock / 2 * k + pair]);
        const auto b = int16x8_t(poly.vectors[kBlock / 2 * (k + 4) + pair]);
        const V low_product = vmull_s16(vget_low_s16(b), vget_low_s16(root));
        const V high_product = vmull_high_s16(b, root);
        low[k] = vaddw_s16(low_product, vget_low_s16(a));
        low[k + 4] = vsubw_s16(low_product, vget_low_s16(a));
        high[k] = vaddw_high_s16(high_product, a);
        high[k + 4] = vsubw_high_s16(high_product, a);
      }
      forward<2>(low, factors);
      forward<2>(high, factors);
      forward<3>(low + 4, factors);
      forward<3>(high + 4, factors);
      each([&](std::size_t k) {
        place(kBlock * k + 2 * pair) = low[k];
        place(kBlock * k + 2 * pair + 1) = high[k];
      });
    }
  }

  template <std::size_t... K>
  static PQBATCH_INLINE void store_with_multiples(V (*leaves)[2], const V* v, const Factors& w,
                                                  std::index_sequence<K...> /*leaves*/) {
    ((leaves[K][0] = w.template times<K>(v[K]), leaves[K][1] = v[K]), ...);
  }

  // A leaf with 64 bits to a coefficient.
  struct Sum {
    int64x2_t low;
    int64x2_t high;

    // `shifted` is s, x s, x^2 s and x^3 s.
    PQBATCH_INLINE void add_product(bool is_first, V a, const V (&shifted)[4]) {
      if (is_first) {
        low = vmull_laneq_s32(vget_low_s32(shifted[0]), a, 0);
        high = vmull_high_laneq_s32(shifted[0], a, 0);
      } else {
        add<0>(a, shifted[0]);
      }
      add<1>(a, shifted[1]);
      add<2>(a, shifted[2]);
      add<3>(a, shifted[3]);
    }

    template <int Lane>
    PQBATCH_INLINE void add(V a, V s) {
      __asm__("smlal %0.2d, %2.2s, %3.s[%4]\n\tsmlal2 %1.2d, %2.4s, %3.s[%4]"
              : "+&w"(low), "+w"(high)
              : "w"(s), "w"(a), "i"(Lane));
    }

    // Montgomery's reduction: times 2^-32.
    PQBATCH_INLINE V reduced(V modulus, V negated_inverse) const {
      const V quotient = vmulq_s32(vuzp1q_s32(V(low), V(high)), negated_inverse);
      return vuzp2q_s32(V(vmlal_s32(low, vget_low_s32(quotient), vget_low_s32(modulus))),
                        V(vmlal_high_s32(high, quotient, modulus)));
    }
  };
};

}  // namespace pqbatch::saber
