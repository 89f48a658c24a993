// Streebog's round function LPS with no byte shuffle, in constant time: S is a circuit on the bit
// planes of two whole states, and L is arithmetic in GF(256) on their bytes.
//
// Register j holds word j of both states, whose bytes alternate. Every index below is a constant
// of circuit.h, so an optimiser leaves straight code, without the sums that nothing uses.
#pragma once

#include "batching/streebog/circuit.h"
#include "batching/streebog/transpose.h"

namespace pqbatch::streebog {

template <class Isa>
class SlicedRound {
 public:
  using V = Register<std::uint16_t, Isa>;
  using State = V[kWords];
  static_assert(sizeof(V) == 16);

  // Bytes are kept as they are.
  static constexpr std::uint8_t encode_byte(std::uint8_t byte) { return byte; }

  // From two plain words to their alternating bytes, and back.
  static PQBATCH_INLINE V encode(V words) {
    const V upper = shuffle<std::uint64_t, Interleaved<std::uint64_t, true>>(words, words);
    return shuffle<std::uint8_t, Interleaved<std::uint8_t, false>>(words, upper);
  }
  static PQBATCH_INLINE V decode(V bytes) {
    return shuffle<std::uint8_t, EveryOther<0>>(bytes, bytes >> 8);
  }

  // x = LPS(x).
  static PQBATCH_INLINE void lps(State& x) {
    transpose_bits(x);
    substitute(x);
    transpose_bits(x);
    // L before P: the bytes that L mixes are still in the same place of each register.
    mix(x);
    transpose_bytes(x);
  }

 private:
  // The planes of an element of GF(16), lowest first.
  struct Nibble {
    V bit[4];
  };

  // Entry m is the sum of those of four terms that the bits of m name.
  struct Sums {
    V of[16];
  };

  static PQBATCH_INLINE Sums sums_of(const V* terms) {
    Sums sums;
    sums.of[0] = V{};
    PQBATCH_UNROLL
    for (unsigned m = 1; m < 16; ++m) {
      sums.of[m] = sums.of[m & (m - 1)] ^ terms[__builtin_ctz(m)];
    }
    return sums;
  }

  static PQBATCH_INLINE V sum_by_row(std::uint8_t row, const Sums& low, const Sums& high) {
    return low.of[row & 15] ^ high.of[row >> 4];
  }

  // The planes of a function of x, as polynomials in its upper bits whose coefficients are
  // polynomials in its lower bits.
  static PQBATCH_INLINE Nibble evaluate(const Polynomials& function, const Nibble& x) {
    const V lower_products[4] = {~V{}, x.bit[0], x.bit[1], x.bit[0] & x.bit[1]};
    const Sums lower = sums_of(lower_products);
    Nibble y;
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      const unsigned terms = function.terms[i];
      y.bit[i] = lower.of[terms & 15] ^ (x.bit[2] & lower.of[terms >> 4 & 15]) ^
                 (x.bit[3] & (lower.of[terms >> 8 & 15] ^ (x.bit[2] & lower.of[terms >> 12])));
    }
    return y;
  }

  static PQBATCH_INLINE Nibble multiply(const Nibble& x, Nibble y) {
    static_assert(gf256_product(kInput.byte[8], kG, kModulus) == (kG ^ 1), "g^4 = g + 1");
    Nibble product{};
    PQBATCH_UNROLL
    for (const V& factor : x.bit) {
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < 4; ++i) {
        product.bit[i] ^= factor & y.bit[i];
      }
      y = {{y.bit[3], y.bit[0] ^ y.bit[3], y.bit[1], y.bit[2]}};  // times g
    }
    return product;
  }

  // S, on planes.
  static PQBATCH_INLINE void substitute(State& x) {
    constexpr const SboxCircuit& kCircuit = kSboxCircuit;
    const Sums low = sums_of(x);
    const Sums high = sums_of(x + 4);
    Nibble a;
    Nibble b;
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      a.bit[i] = sum_by_row(kCircuit.to_a_and_b.row[i], low, high);
      b.bit[i] = sum_by_row(kCircuit.to_a_and_b.row[i + 4], low, high);
    }

    const Nibble q = multiply(a, evaluate(kCircuit.inverse, b));
    const Nibble u_if_b_is_zero = evaluate(kCircuit.u_of_a, a);
    const V b_is_zero = ~(b.bit[0] | b.bit[1] | b.bit[2] | b.bit[3]);
    Nibble u = evaluate(kCircuit.u_of_q, q);
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < 4; ++i) {
      u.bit[i] ^= u_if_b_is_zero.bit[i] & b_is_zero;
    }
    const Nibble v =
        evaluate(kCircuit.v_of_product, multiply(b, evaluate(kCircuit.factor_of_q, q)));

    const Sums of_u = sums_of(u.bit);
    const Sums of_v = sums_of(v.bit);
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < 8; ++i) {
      const V sum = sum_by_row(kCircuit.from_u_and_v.row[i], of_u, of_v);
      x[i] = (kOffset >> i & 1) != 0 ? ~sum : sum;
    }
  }

  // l on the eight bytes that share a place in the registers, by Horner's rule in t.
  static PQBATCH_INLINE void mix(State& x) {
    using U8 = Register<std::uint8_t, Isa>;
    const Sums low = sums_of(x);
    const Sums high = sums_of(x + 4);
    PQBATCH_UNROLL
    for (std::size_t k = 0; k < kWords; ++k) {
      U8 sum{};
      PQBATCH_UNROLL
      for (int power = 7; power >= 0; --power) {
        const auto overflows = U8(Register<std::int8_t, Isa>(sum) < 0);
        sum = (sum + sum) ^ (overflows & std::uint8_t{kModulus & 0xFF}) ^
              U8(sum_by_row(kLinearCircuit.of_power[power].row[k], low, high));
      }
      x[k] = V(sum);
    }
  }

  // In each byte, swaps bit i of register j with bit j of register i: words become planes, and
  // planes words.
  static PQBATCH_INLINE void transpose_bits(State& x) {
    constexpr std::uint16_t kLowerBits[3] = {0x5555, 0x3333, 0x0F0F};
    PQBATCH_UNROLL
    for (std::size_t stage = 0; stage < 3; ++stage) {
      const int distance = 1 << stage;
      PQBATCH_UNROLL
      for (int r = 0; r < 8; ++r) {
        if ((r & distance) == 0) {
          const V difference = (x[r] >> distance ^ x[r + distance]) & kLowerBits[stage];
          x[r] ^= difference << distance;
          x[r + distance] ^= difference;
        }
      }
    }
  }
};

}  // namespace pqbatch::streebog
