// Matrix-vector products by an incomplete NTT modulo two primes, in 16-bit lanes.
//
// The product is computed over the integers, so the result is right modulo any power of two.
// The public members are those of every multiplication policy (see toom.h). Constant time.
#pragma once

#include "schemes/saber/ntt_bounds.h"
#include "schemes/saber/ntt_field.h"

namespace pqbatch::saber {

template <class Isa>
class Ntt {
  using V = typename Poly<Isa>::V;
  using Field = ntt::Field<Isa>;
  using LeafSums = ntt::LeafSums<Isa>;
  static constexpr std::size_t kLanes = Poly<Isa>::kLanes;
  static constexpr std::size_t kVectors = Poly<Isa>::kVectors;

 public:
  struct Operand {
    V vectors[2 * kVectors];  // the leaves modulo one prime, then modulo the other
  };
  struct SecretOperand {
    Operand s;
    Operand ws;  // each leaf times the w of its modulus x^4 - w
  };
  using Product = Operand;
  static constexpr std::int64_t kMaxResult = ntt::max_result();

  static PQBATCH_NOINLINE void transform(const Poly<Isa>& poly, Operand& out) {
    V x[2 * kVectors];
    PQBATCH_UNROLL
    for (std::size_t v = 0; v < 2 * kVectors; ++v) {
      x[v] = poly.vectors[v % kVectors];
    }
    layers<kForward>(x, out.vectors);
  }

  static PQBATCH_NOINLINE void transform(const Poly<Isa>& poly, SecretOperand& out) {
    transform(poly, out.s);
    for (std::size_t prime = 0; prime < 2; ++prime) {
      const Field field(prime);
      PQBATCH_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        V& s = out.s.vectors[prime * kVectors + v];
        s = field.reduce(s);
        out.ws.vectors[prime * kVectors + v] = field.times(s, field.table.leaf_w[v]);
      }
    }
  }

  // All rows advance together, so that each leaf of the vector is arranged once.
  template <std::size_t Rows, std::size_t Rank>
  static PQBATCH_NOINLINE void multiply(const Operand (&matrix)[Rows][Rank],
                                        const SecretOperand (&vector)[Rank], Product* out) {
    static_assert(ntt::fits_lanes(Rank, ntt::kPrimes[0]) && ntt::fits_lanes(Rank, ntt::kPrimes[1]));
    PQBATCH_NO_UNROLL
    for (std::size_t v = 0; v < 2 * kVectors; ++v) {
      LeafSums sums[Rows] = {};
      PQBATCH_UNROLL
      for (std::size_t j = 0; j < Rank; ++j) {
        const typename LeafSums::Multiplier s(vector[j].s.vectors[v], vector[j].ws.vectors[v]);
        PQBATCH_UNROLL
        for (std::size_t i = 0; i < Rows; ++i) {
          sums[i].add_product(matrix[i][j].vectors[v], s);
        }
      }
      const Field field(v / kVectors);
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Rows; ++i) {
        out[i].vectors[v] = field.reduce(sums[i]);
      }
    }
  }

  static PQBATCH_NOINLINE void recover(const Product& product, Poly<Isa>& poly) {
    V x[2 * kVectors];
    layers<kBackward>(x, product.vectors);
    // Garner's form of the Chinese remainder theorem, of which the low 16 bits are enough.
    const Field first(0);
    const Field second(1);
    PQBATCH_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      poly.vectors[v] = x[v] + first.q * second.times(x[kVectors + v] - x[v], second.table.crt);
    }
  }

 private:
  enum Direction { kForward, kBackward };

  // Cooley and Tukey's butterfly; or Gentleman and Sande's, which undoes it but for a factor 2.
  template <Direction Way, unsigned Layer, class Zeta>
  static PQBATCH_INLINE void butterfly(const Field& field, V& a, V& b, const Zeta& zeta) {
    if constexpr (Way == kForward) {
      const V product = field.times(b, zeta);
      b = a - product;
      a = a + product;
    } else {
      const V difference = a - b;
      a = a + b;
      b = field.times(difference, zeta);
      if constexpr (Layer == 0) {
        a = field.times(a, field.table.scale);
      } else if constexpr (ntt::reduces_sums(Layer)) {
        a = field.reduce(a);
      }
    }
  }

  // One layer on vectors First to First + Count - 1.
  template <Direction Way, unsigned Layer, std::size_t First, std::size_t Count>
  static PQBATCH_INLINE void layer(V (&x)[2 * kVectors]) {
    constexpr std::size_t kDistance = ntt::distance(Layer);
    constexpr std::size_t kStep = kDistance < kLanes ? 1 : kDistance / kLanes;
    PQBATCH_UNROLL
    for (std::size_t n = 0; n < Count / 2; ++n) {
      // Going forward, the last butterflies come first: the next layer multiplies their results.
      const std::size_t i = First / 2 + (Way == kForward ? Count / 2 - 1 - n : n);
      V& a = x[2 * i - i % kStep];
      V& b = x[2 * i - i % kStep + kStep];
      const Field field(2 * i / kVectors);
      const auto& zetas = Way == kForward ? field.table.forward : field.table.backward;
      const std::size_t pair = i % (kVectors / 2);
      if constexpr (kDistance >= kLanes) {
        butterfly<Way, Layer>(field, a, b, zetas.of_node[(1U << Layer) + pair / kStep]);
      } else if constexpr (Way == kForward) {
        exchange<std::uint64_t, kDistance / 4>(a, b);
        butterfly<Way, Layer>(field, a, b, zetas.of_pair[Layer][pair]);
      } else {
        butterfly<Way, Layer>(field, a, b, zetas.of_pair[Layer][pair]);
        exchange<std::uint64_t, kDistance / 4>(a, b);
      }
    }
  }

  // How many vectors go through a layer together. Forward, each butterfly waits for a product, and
  // hiding that is worth some spills.
  static constexpr std::size_t most_at_once(Direction way) {
    return way == kForward ? Isa::kRegisters : Isa::kRegisters / 2;
  }

  // From Layer down to the leaves, or from the leaves up to it. Independent halves take turns until
  // they are small enough; from there, a layer's butterflies hide its latency.
  template <Direction Way, unsigned Layer = 0, std::size_t First = 0,
            std::size_t Count = 2 * kVectors, class Leaves>
  static PQBATCH_INLINE void layers(V (&x)[2 * kVectors], Leaves& leaves) {
    if constexpr (Layer == ntt::kLayers) {
      PQBATCH_UNROLL
      for (std::size_t v = First; v < First + Count; ++v) {
        if constexpr (Way == kForward) {
          leaves[v] = x[v];
        } else {
          x[v] = leaves[v];
        }
      }
    } else if constexpr (Count > most_at_once(Way) && Count > (kVectors >> Layer)) {
      layers<Way, Layer, First, Count / 2>(x, leaves);
      layers<Way, Layer, First + Count / 2, Count / 2>(x, leaves);
    } else if constexpr (Way == kForward) {
      layer<Way, Layer, First, Count>(x);
      layers<Way, Layer + 1, First, Count>(x, leaves);
    } else {
      layers<Way, Layer + 1, First, Count>(x, leaves);
      layer<Way, Layer, First, Count>(x);
    }
  }
};

}  // namespace pqbatch::saber
