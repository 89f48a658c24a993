// Arithmetic modulo one prime of the NTT, and on its leaves, in signed 16-bit lanes.
// Constant time. ntt_bounds.h has the size of each result.
#pragma once

#include "batching/arithmetic/poly.h"
#include "schemes/saber/ntt_tables.h"

namespace pqbatch::saber::ntt {

// A leaf is a polynomial modulo x^4 - w, in four neighbouring lanes. In a product c = a s, c[k] is
// the sum of a[i] s[k - i], where s[-n] stands for w s[4 - n].
// This is a sum of such products, unreduced, in two 32-bit lanes for each leaf.
template <class Isa>
struct LeafSums {
  using V = typename Poly<Isa>::V;

  Register<std::uint32_t, Isa> even;  // c[0], c[2]
  Register<std::uint32_t, Isa> odd;   // c[1], c[3]

  // s, arranged for the low or high half of a and the even or odd half of c.
  struct Multiplier {
    V even_low, even_high, odd_low, odd_high;

    PQBATCH_INLINE Multiplier(V s, V ws)
        : even_low(partners<0, 0>(s, ws)),
          even_high(partners<0, 2>(s, ws)),
          odd_low(partners<1, 0>(s, ws)),
          odd_high(partners<1, 2>(s, ws)) {}
  };

  PQBATCH_INLINE void add_product(const V& a, const Multiplier& s) {
    const V low = Isa::repeat_even_pairs(a);
    const V high = Isa::repeat_odd_pairs(opaque(a));  // loaded again, which saves two shuffles
    even += Isa::dot_pairs(low, s.even_low) + Isa::dot_pairs(high, s.even_high);
    odd += Isa::dot_pairs(low, s.odd_low) + Isa::dot_pairs(high, s.odd_high);
    Isa::settle(even);
    Isa::settle(odd);
  }

 private:
  // What a[I] and a[I + 1] are multiplied by in c[K], and then in c[K + 2].
  template <unsigned K, unsigned I>
  static PQBATCH_INLINE V partners(V s, V ws) {
    static constexpr auto kOrder = leaf_order<Poly<Isa>::kLanes>(K + 4 - I);
    constexpr unsigned kWrapped = 0b1111U << (K + 3 - I) & 0b1111U;  // s[K - I - 1] to s[-1]
    return Isa::select_bytes(Isa::template blend<kWrapped>(s, ws), load<V>(opaque(kOrder).bytes));
  }
};

template <class Isa>
class Field {
  using V = typename Poly<Isa>::V;
  static constexpr std::size_t kLanes = Poly<Isa>::kLanes;

 public:
  const PrimeTable<kLanes>& table;
  const V q;

  // Modulo kPrimes[index].
  PQBATCH_INLINE explicit Field(std::size_t index)
      : table(opaque(kTables[index])), q(vector_of(table.q)) {}

  // Montgomery's product. The low halves of its two terms are equal, so they are left out.
  template <std::size_t Lanes>
  PQBATCH_INLINE V times(V x, const Factors<Lanes>& c) const {
    V product = Isa::mul_high(x, vector_of(c.value)) - Isa::mul_high(x * vector_of(c.over_q), q);
    Isa::settle(product);  // or gcc adds its two terms to each side of a butterfly in turn
    return product;
  }

  // Barrett's reduction, to about q/2.
  PQBATCH_INLINE V reduce(V x) const {
    return x - Isa::mul_high_rounded(x, vector_of(table.barrett)) * q;
  }

  // The sums divided by R, as leaves: Montgomery's reduction, then Barrett's.
  PQBATCH_INLINE V reduce(const LeafSums<Isa>& c) const {
    const V low = Isa::template blend<0b1010>(bit_cast<V>(c.even), bit_cast<V>(c.odd << 16));
    const V high = Isa::template blend<0b1010>(bit_cast<V>(c.even >> 16), bit_cast<V>(c.odd));
    return reduce(high - Isa::mul_high(low * vector_of(table.q_inverse), q));
  }

 private:
  static constexpr PrimeTable<kLanes> kTables[2] = {prime_table<kLanes>(kPrimes[0], kPrimes[1]),
                                                    prime_table<kLanes>(kPrimes[1], kPrimes[0])};

  static PQBATCH_INLINE V vector_of(const std::uint16_t (&lanes)[kLanes]) { return load<V>(lanes); }
  static PQBATCH_INLINE V vector_of(const std::uint16_t (&twice)[2]) {
    return bit_cast<V>(Register<std::uint32_t, Isa>{} + load<std::uint32_t>(twice));
  }
};

}  // namespace pqbatch::saber::ntt
