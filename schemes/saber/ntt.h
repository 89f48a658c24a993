// Matrix-vector products by an incomplete NTT modulo two primes, in 16-bit lanes.
//
// The product is computed over the integers, so the result is right modulo any power of two.
// The members are those of every multiplication policy (see toom.h). Constant time.
// ntt_tables.h bounds every value below.
#pragma once

#include "schemes/saber/ntt_tables.h"
#include "schemes/saber/poly.h"

namespace pqbatch::saber {

template <class Isa>
class Ntt {
 public:
  struct Operand {
    Poly<Isa> mod[2];
  };
  using Product = Operand;
  static constexpr std::int64_t kMaxResult = ntt::max_result();

  static PQBATCH_NOINLINE void transform(const Poly<Isa>& poly, Operand& out) {
    PQBATCH_NO_UNROLL
    for (std::size_t p = 0; p < 2; ++p) {
      Field(p).forward(poly.vectors, out.mod[p].vectors);
    }
  }

  template <std::size_t Rows, std::size_t Rank>
  static PQBATCH_NOINLINE void multiply(const Operand (&matrix)[Rows][Rank],
                                        const Operand (&vector)[Rank], Product* out) {
    static_assert(ntt::fits_lanes(Rank, ntt::kPrimes[0]) && ntt::fits_lanes(Rank, ntt::kPrimes[1]));
    PQBATCH_NO_UNROLL
    for (std::size_t p = 0; p < 2; ++p) {
      const Field field(p);
      PQBATCH_NO_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        LeafSums sums[Rows] = {};
        PQBATCH_UNROLL
        for (std::size_t j = 0; j < Rank; ++j) {
          const LeafFactor s = field.leaf_factor(vector[j].mod[p].vectors[v], v);
          PQBATCH_UNROLL
          for (std::size_t i = 0; i < Rows; ++i) {
            sums[i].add_product(matrix[i][j].mod[p].vectors[v], s);
          }
        }
        PQBATCH_UNROLL
        for (std::size_t i = 0; i < Rows; ++i) {
          out[i].mod[p].vectors[v] = field.reduce(sums[i]);
        }
      }
    }
  }

  static PQBATCH_NOINLINE void recover(Product& product, Poly<Isa>& poly) {
    PQBATCH_NO_UNROLL
    for (std::size_t p = 0; p < 2; ++p) {
      Field(p).backward(product.mod[p].vectors);
    }
    // Garner's form of the Chinese remainder theorem, of which the low 16 bits are enough.
    const Field first(0);
    const Field second(1);
    const Factor crt = spread(second.table.crt);
    PQBATCH_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      const V r0 = product.mod[0].vectors[v];
      poly.vectors[v] = r0 + first.q * second.times(product.mod[1].vectors[v] - r0, crt);
    }
  }

 private:
  using V = typename Poly<Isa>::V;
  using V32 = Register<std::uint32_t, Isa>;
  static constexpr std::size_t kLanes = Poly<Isa>::kLanes;
  static constexpr std::size_t kVectors = Poly<Isa>::kVectors;
  // This many vectors stay in registers from the first layer that keeps within them to the last.
  static constexpr std::size_t kResident = 8;

  static constexpr ntt::PrimeTable<kLanes> kTables[2] = {
      ntt::prime_table<kLanes>(ntt::kPrimes[0], ntt::kPrimes[1]),
      ntt::prime_table<kLanes>(ntt::kPrimes[1], ntt::kPrimes[0])};

  struct Factor {
    V value;
    V over_q;
  };

  static PQBATCH_INLINE V spread(const std::uint16_t (&twice)[2]) {
    return bit_cast<V>(V32{} + load<std::uint32_t>(twice));
  }
  static PQBATCH_INLINE V spread(const std::uint16_t (&lanes)[kLanes]) { return load<V>(lanes); }
  template <std::size_t Lanes>
  static PQBATCH_INLINE Factor spread(const ntt::Factors<Lanes>& factors) {
    return {spread(factors.value), spread(factors.over_q)};
  }

  // A leaf is a polynomial modulo x^4 - w in four neighbouring lanes. In a product c = a s,
  // c[k] is the sum of a[i] s[k - i], where s[-n] stands for w s[4 - n].
  //
  // dot_pairs adds two such terms in each 32-bit lane. Let the two of a leaf be c[Odd] and
  // c[Odd + 2]. This pattern takes, from s and w s, what a[i] is to be multiplied by when it sits
  // in lane i ^ Swap.
  template <std::size_t Odd, std::size_t Swap>
  struct Partner {
    static constexpr std::size_t source(std::size_t lane, std::size_t lanes) {
      const std::size_t k = Odd + (lane & 2);
      const std::size_t i = lane % 4 ^ Swap;
      return lane - lane % 4 + (k >= i ? k - i : lanes + 4 + k - i);
    }
  };

  struct SwapNeighbours {
    static constexpr std::size_t source(std::size_t lane, std::size_t /*lanes*/) {
      return lane ^ 1;
    }
  };

  struct LeafFactor {
    V even, even_swapped, odd, odd_swapped;
  };

  struct LeafSums {
    V32 even;
    V32 odd;

    PQBATCH_INLINE void add_product(V a, const LeafFactor& s) {
      const V swapped = shuffle<std::uint32_t, SwapNeighbours>(a, a);
      even += Isa::dot_pairs(a, s.even) + Isa::dot_pairs(swapped, s.even_swapped);
      odd += Isa::dot_pairs(a, s.odd) + Isa::dot_pairs(swapped, s.odd_swapped);
    }
  };

  // Arithmetic modulo one of the primes. The same instructions serve both.
  struct Field {
    const ntt::PrimeTable<kLanes>& table;
    V q;

    PQBATCH_INLINE explicit Field(std::size_t p) : table(opaque(kTables[p])), q(spread(table.q)) {}

    // Montgomery's product: the low halves of the two products are equal, so they are left out.
    PQBATCH_INLINE V times(V x, const Factor& c) const {
      return Isa::mul_high(x, c.value) - Isa::mul_high(x * c.over_q, q);
    }

    // Barrett's reduction.
    PQBATCH_INLINE V reduce(V x) const {
      return x - Isa::mul_high_rounded(x, spread(table.barrett)) * q;
    }

    // The sums over R, back in the order of a leaf.
    PQBATCH_INLINE V reduce(const LeafSums& sums) const {
      const V low = Isa::blend_odd(bit_cast<V>(sums.even), bit_cast<V>(sums.odd << 16));
      const V high = Isa::blend_odd(bit_cast<V>(sums.even >> 16), bit_cast<V>(sums.odd));
      return reduce(high - Isa::mul_high(low * spread(table.q_inverse), q));
    }

    PQBATCH_INLINE LeafFactor leaf_factor(V unreduced, std::size_t v) const {
      const V s = reduce(unreduced);
      const V ws = times(s, spread(table.leaf_w[v]));
      return {shuffle<std::uint16_t, Partner<0, 0>>(s, ws),
              shuffle<std::uint16_t, Partner<0, 2>>(s, ws),
              shuffle<std::uint16_t, Partner<1, 0>>(s, ws),
              shuffle<std::uint16_t, Partner<1, 2>>(s, ws)};
    }

    // One layer on vectors First to First + Count - 1: Cooley-Tukey butterflies going forward,
    // and Gentleman-Sande butterflies, which undo them but for a factor 2, going backward.
    template <bool Forward, int Layer, std::size_t First, std::size_t Count>
    PQBATCH_INLINE void layer(V (&x)[kVectors]) const {
      constexpr std::size_t kDistance = ntt::distance(Layer);
      constexpr bool kInRegister = kDistance < kLanes;
      constexpr std::size_t kStep = kInRegister ? 1 : kDistance / kLanes;
      const ntt::Twiddles<kLanes>& twiddles = Forward ? table.forward : table.backward;
      PQBATCH_UNROLL
      for (std::size_t pair = First / 2; pair < (First + Count) / 2; ++pair) {
        V& a = x[2 * pair - pair % kStep];
        V& b = x[2 * pair - pair % kStep + kStep];
        const Factor zeta = kInRegister ? spread(twiddles.of_pair[Layer][pair])
                                        : spread(twiddles.of_node[(1 << Layer) + pair / kStep]);
        if constexpr (Forward) {
          if constexpr (kInRegister) {
            exchange<std::uint64_t, kDistance / 4>(a, b);
          }
          const V product = times(b, zeta);
          b = a - product;
          a = a + product;
        } else {
          const V sum = a + b;
          b = times(a - b, zeta);
          if constexpr (Layer == 0) {
            a = times(sum, spread(table.scale));
          } else if constexpr (ntt::reduces_sums(Layer)) {
            a = reduce(sum);
          } else {
            a = sum;
          }
          if constexpr (kInRegister) {
            exchange<std::uint64_t, kDistance / 4>(a, b);
          }
        }
      }
    }

    // Layers Layer to 5, or 5 back to Layer; by halves until the vectors fit the registers.
    template <bool Forward, int Layer = 0, std::size_t First = 0, std::size_t Count = kVectors>
    PQBATCH_INLINE void layers(V (&x)[kVectors]) const {
      if constexpr (Forward) {
        layer<Forward, Layer, First, Count>(x);
      }
      if constexpr (Count > kResident) {
        layers<Forward, Layer + 1, First, Count / 2>(x);
        layers<Forward, Layer + 1, First + Count / 2, Count / 2>(x);
      } else if constexpr (Layer + 1 < ntt::kLayers) {
        layers<Forward, Layer + 1, First, Count>(x);
      }
      if constexpr (!Forward) {
        layer<Forward, Layer, First, Count>(x);
      }
    }

    template <bool Forward>
    PQBATCH_INLINE void run(const V* in, V* out) const {
      V x[kVectors];
      PQBATCH_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        x[v] = in[v];
      }
      layers<Forward>(x);
      PQBATCH_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        out[v] = x[v];
      }
    }
    PQBATCH_INLINE void forward(const V* in, V* out) const { run<true>(in, out); }
    PQBATCH_INLINE void backward(V* x) const { run<false>(x, x); }
  };
};

}  // namespace pqbatch::saber
