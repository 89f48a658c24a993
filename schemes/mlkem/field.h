// Arithmetic modulo q in signed 16-bit lanes. Constant time: every division is the compiler's.
#pragma once

#include "schemes/mlkem/params.h"

namespace pqbatch::mlkem {

// round(a / q). q is odd, so there are no ties.
constexpr int over_q(int a) { return (a + (a < 0 ? -kQ : kQ) / 2) / kQ; }

constexpr int centred_mod_q(int a) { return a - over_q(a) * kQ; }

// A constant for each of some lanes, ready for Barrett's product.
template <std::size_t Lanes>
struct alignas(64) Factors {
  std::int16_t value[Lanes];     // w, with |w| < q
  std::int16_t quotient[Lanes];  // round(2^15 w / q)

  constexpr void set(std::size_t lane, int w) {
    value[lane] = static_cast<std::int16_t>(w);
    quotient[lane] = static_cast<std::int16_t>(over_q(w * (1 << 15)));
  }
};

template <class Isa>
struct Field {
  using V = typename Poly<Isa>::V;
  using Sums = Register<std::uint32_t, Isa>;
  static constexpr std::size_t kLanes = Poly<Isa>::kLanes;

  // The most that `times` and `reduce` give, if |x| is at most `bound`: the estimate of the
  // quotient is rounded once, and its factor is off by at most 2^-16.
  static constexpr int product_bound(int bound) { return kQ / 2 + bound * kQ / (1 << 16) + 2; }

  // The most that `over_r` gives.
  static constexpr int over_r_bound(int bound) { return kQ / 2 + bound / (1 << 16) + 2; }

  struct Factor {
    V value;
    V quotient;
  };

  // Lanes `first` onwards of a table.
  template <std::size_t Lanes>
  static PQBATCH_INLINE Factor factor(const Factors<Lanes>& table, std::size_t first) {
    return {load<V>(table.value + first), load<V>(table.quotient + first)};
  }

  template <int W>
  static PQBATCH_INLINE Factor factor() {
    return {constant<W>(), constant<over_q(W * (1 << 15))>()};
  }

  // Barrett's product: x w less an estimate of its quotient times q. Only the low 16 bits of either
  // term are computed, since their difference is small.
  PQBATCH_INLINE V times(V x, const Factor& w) const {
    return x * w.value - Isa::mul_high_rounded(x, w.quotient) * q;
  }

  // The same with w = 1.
  PQBATCH_INLINE V reduce(V x) const {
    return x - Isa::mul_high_rounded(x, constant<over_q(1 << 15)>()) * q;
  }

  // The representative in [0, q), of any x.
  PQBATCH_INLINE V canonical(V x) const {
    const V remainder = x - quotient(x) * q;
    return remainder + (signed_top_bits<1>(remainder) & q);
  }

  // Montgomery's reduction, which divides by R = 2^16. The results take turns in the lanes.
  PQBATCH_INLINE V over_r(Sums even, Sums odd) const {
    constexpr int kInverse = -3327;
    static_assert((kQ * kInverse - 1) % (1 << 16) == 0);
    const V low = bit_cast<V>((even & 0xFFFF) | (odd << 16));
    const V high = bit_cast<V>((even >> 16) | (odd & 0xFFFF0000));
    return high - Isa::mul_high(low * constant<kInverse>(), q);
  }

  // Compress_D (4.7) in the low D bits, of any x: adding q to x adds 2^D to round(2^D x / q).
  // That is the estimate of Barrett's product, plus the quotient of what the estimate leaves.
  template <unsigned D>
  PQBATCH_INLINE V compress(V x) const {
    const V estimate = Isa::mul_high_rounded(x, factor<1 << D>().quotient);
    return estimate + quotient((x << D) - estimate * q);
  }

  // Decompress_D (4.8) modulo q, of a centred y: at most (q + 1) / 2 in size.
  template <unsigned D>
  PQBATCH_INLINE V decompress(V y) const {
    return Isa::mul_high_rounded(y << (15 - D), q);
  }

  const V q = constant<kQ>();

 private:
  // round(x / q), exactly, of any x.
  static PQBATCH_INLINE V quotient(V x) {
    return Isa::mul_high_rounded(Isa::mul_high(x, constant<over_q(1 << 26)>()), constant<1 << 5>());
  }

  template <int Value>
  static PQBATCH_INLINE V constant() {
    static constexpr std::uint32_t kTwice = static_cast<std::uint16_t>(Value) * 0x10001U;
    return bit_cast<V>(Sums{} + opaque(kTwice));
  }
};

}  // namespace pqbatch::mlkem
