// Matrix-vector products by Toom-4 and two levels of Karatsuba, in wrapping 16-bit arithmetic.
//
// A polynomial becomes 7 x 9 = 63 pieces of 16 coefficients. They are stored transposed, a piece to
// a lane, so that the schoolbook products need no shuffles. Constant time.
//
// A multiplication policy has the public members of this class.
#pragma once

#include "batching/arithmetic/poly.h"

namespace pqbatch::saber {

template <class Isa>
class ToomCook {
  using V = typename Poly<Isa>::V;
  static constexpr std::size_t kLanes = Poly<Isa>::kLanes;
  static constexpr std::size_t kPoints = 7;
  static constexpr std::size_t kPiecesPerPoint = 9;
  static constexpr std::size_t kPieces = 64;  // the last is padding
  static constexpr std::size_t kPieceDegree = 16;
  // Lengths in vectors of a piece, and of a limb, which is a quarter of a polynomial.
  static constexpr std::size_t kPiece = kPieceDegree / kLanes;
  static constexpr std::size_t kLimb = 4 * kPiece;
  static constexpr std::size_t kGroups = kPieces / kLanes;

 public:
  // An entry of the matrix and one of the vector, ready to be multiplied; a sum of such products.
  struct Operand {
    V coeffs[kGroups][kPieceDegree];
  };
  using SecretOperand = Operand;
  struct Product {
    V coeffs[kGroups][2 * kPieceDegree];
  };
  // Results are right modulo q if, taken over the integers, no coefficient is larger than this.
  static constexpr std::int64_t kMaxResult = INT64_MAX;

  // In: coefficients in [-q/2, q/2].
  static PQBATCH_NOINLINE void transform(const Poly<Isa>& poly, Operand& out) {
    V values[kPoints][kLimb];
    for (std::size_t v = 0; v < kLimb; ++v) {
      evaluate(poly.vectors + v, values, v);
    }
    V pieces[kPieces][kPiece];
    for (std::size_t point = 0; point < kPoints; ++point) {
      split<kLimb>(values[point], pieces + point * kPiecesPerPoint);
    }
    for (V& padding : pieces[kPieces - 1]) {
      padding = V{};
    }
    for (std::size_t group = 0; group < kGroups; ++group) {
      for (std::size_t v = 0; v < kPiece; ++v) {
        transpose_tile([&](std::size_t i) { return pieces[group * kLanes + i][v]; },
                       [&](std::size_t i) -> V& { return out.coeffs[group][v * kLanes + i]; });
      }
    }
  }

  // out[i] is the sum over j of matrix[i][j] vector[j].
  template <std::size_t Rows, std::size_t Rank>
  static void multiply(const Operand (&matrix)[Rows][Rank], const SecretOperand (&vector)[Rank],
                       Product* out) {
    for (std::size_t i = 0; i < Rows; ++i) {
      out[i] = Product{};
      for (std::size_t j = 0; j < Rank; ++j) {
        add_product(matrix[i][j], vector[j], out[i]);
      }
    }
  }

  // Out: coefficients modulo q, with any bits above.
  static PQBATCH_NOINLINE void recover(const Product& product, Poly<Isa>& poly) {
    V pieces[kPieces][2 * kPiece];
    for (std::size_t group = 0; group < kGroups; ++group) {
      for (std::size_t v = 0; v < 2 * kPiece; ++v) {
        transpose_tile([&](std::size_t i) { return product.coeffs[group][v * kLanes + i]; },
                       [&](std::size_t i) -> V& { return pieces[group * kLanes + i][v]; });
      }
    }
    V values[kPoints][2 * kLimb];
    for (std::size_t point = 0; point < kPoints; ++point) {
      join<kLimb>(pieces + point * kPiecesPerPoint, values[point]);
    }
    poly = Poly<Isa>{};
    for (std::size_t v = 0; v < 2 * kLimb; ++v) {
      V limbs[kPoints];
      interpolate(values, v, limbs);
      PQBATCH_UNROLL
      for (std::size_t k = 0; k < kPoints; ++k) {
        const std::size_t place = k * kLimb + v;
        poly.vectors[place % (4 * kLimb)] +=
            place < 4 * kLimb ? limbs[k] : -limbs[k];  // x^256 = -1
      }
    }
  }

 private:
  // A value at +-1/2 is scaled by 8, and so a product's by 64.
  enum Point { kZero, kOne, kMinusOne, kHalf, kMinusHalf, kTwo, kInfinity };

  static PQBATCH_INLINE void evaluate(const V* limbs, V (&at)[kPoints][kLimb], std::size_t v) {
    const V a0 = limbs[0];
    const V a1 = limbs[kLimb];
    const V a2 = limbs[2 * kLimb];
    const V a3 = limbs[3 * kLimb];
    at[kZero][v] = a0;
    at[kOne][v] = (a0 + a2) + (a1 + a3);
    at[kMinusOne][v] = (a0 + a2) - (a1 + a3);
    at[kHalf][v] = (8 * a0 + 2 * a2) + (4 * a1 + a3);
    at[kMinusHalf][v] = (8 * a0 + 2 * a2) - (4 * a1 + a3);
    at[kTwo][v] = a0 + 2 * a1 + 4 * a2 + 8 * a3;
    at[kInfinity][v] = a3;
  }

  // Each halving loses the top bit. No value loses more than 3, the slack between 2^16 and q.
  static PQBATCH_INLINE void interpolate(const V (&at)[kPoints][2 * kLimb], std::size_t v,
                                         V (&c)[kPoints]) {
    constexpr std::uint16_t kThird = 43691;
    constexpr std::uint16_t kNinth = 36409;
    constexpr std::uint16_t kFifteenth = 61167;
    static_assert(3 * kThird % 65536 == 1 && 9 * kNinth % 65536 == 1 &&
                  15 * kFifteenth % 65536 == 1);
    c[0] = at[kZero][v];
    c[6] = at[kInfinity][v];

    const V c2_c4 = ((at[kOne][v] + at[kMinusOne][v]) >> 1) - c[0] - c[6];
    const V four_c2_c4 = (at[kHalf][v] + at[kMinusHalf][v] - 128 * c[0] - 2 * c[6]) >> 3;
    c[2] = (four_c2_c4 - c2_c4) * kThird;
    c[4] = c2_c4 - c[2];

    const V odd = (at[kOne][v] - at[kMinusOne][v]) >> 1;        // c1 + c3 + c5
    const V falling = (at[kHalf][v] - at[kMinusHalf][v]) >> 2;  // 16 c1 + 4 c3 + c5
    const V rising = (at[kTwo][v] - c[0] - 4 * c[2] - 16 * c[4] - 64 * c[6]) >> 1;  // reversed
    c[3] = (17 * odd - falling - rising) * kNinth;
    c[1] = (falling - odd - 3 * c[3]) * kFifteenth;
    c[5] = odd - c[1] - c[3];
  }

  // Karatsuba: Length vectors become the pieces of their low half, high half, and the sum of both.
  template <std::size_t Length>
  static PQBATCH_INLINE void split(const V* a, V (*pieces)[kPiece]) {
    if constexpr (Length == kPiece) {
      PQBATCH_UNROLL
      for (std::size_t v = 0; v < kPiece; ++v) {
        pieces[0][v] = a[v];
      }
    } else {
      constexpr std::size_t kMid = Length / 2;
      constexpr std::size_t kEach = kMid == kPiece ? 1 : 3;
      V sum[kMid];
      PQBATCH_UNROLL
      for (std::size_t v = 0; v < kMid; ++v) {
        sum[v] = a[v] + a[kMid + v];
      }
      split<kMid>(a, pieces);
      split<kMid>(a + kMid, pieces + kEach);
      split<kMid>(sum, pieces + 2 * kEach);
    }
  }

  // The product, 2 Length vectors, from the products of those pieces.
  template <std::size_t Length>
  static PQBATCH_INLINE void join(const V (*pieces)[2 * kPiece], V* c) {
    if constexpr (Length == kPiece) {
      PQBATCH_UNROLL
      for (std::size_t v = 0; v < 2 * kPiece; ++v) {
        c[v] = pieces[0][v];
      }
    } else {
      constexpr std::size_t kMid = Length / 2;
      constexpr std::size_t kEach = kMid == kPiece ? 1 : 3;
      V cross[Length];
      join<kMid>(pieces, c);
      join<kMid>(pieces + kEach, c + Length);
      join<kMid>(pieces + 2 * kEach, cross);
      PQBATCH_UNROLL
      for (std::size_t v = 0; v < Length; ++v) {
        cross[v] -= c[v] + c[Length + v];
      }
      PQBATCH_UNROLL
      for (std::size_t v = 0; v < Length; ++v) {
        c[kMid + v] += cross[v];
      }
    }
  }

  // Schoolbook, on a strip of b that is short enough to stay in registers.
  static PQBATCH_NOINLINE void add_product(const Operand& a, const Operand& b, Product& sum) {
    constexpr std::size_t kStrip = 4;
    for (std::size_t group = 0; group < kGroups; ++group) {
      PQBATCH_NO_UNROLL
      for (std::size_t first = 0; first < kPieceDegree; first += kStrip) {
        V strip[kStrip];
        PQBATCH_UNROLL
        for (std::size_t j = 0; j < kStrip; ++j) {
          strip[j] = b.coeffs[group][first + j];
        }
        PQBATCH_UNROLL
        for (std::size_t k = 0; k < kPieceDegree + kStrip - 1; ++k) {
          V total = sum.coeffs[group][first + k];
          PQBATCH_UNROLL
          for (std::size_t j = 0; j < kStrip; ++j) {
            if (j <= k && k - j < kPieceDegree) {
              total += a.coeffs[group][k - j] * strip[j];
            }
          }
          sum.coeffs[group][first + k] = total;
        }
      }
    }
  }

  template <bool Upper>
  using Zip = Interleaved<std::uint16_t, Upper>;

  // Transposes kLanes vectors. Three perfect shuffles transpose each 8 x 8 block.
  template <class From, class To>
  static PQBATCH_INLINE void transpose_tile(From from, To to) {
    static_assert(kLanes == 8 || kLanes == 16);
    V x[kLanes];
    PQBATCH_UNROLL
    for (std::size_t block = 0; block < kLanes; block += 8) {
      V rows[4][8];
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < 8; ++i) {
        rows[0][i] = from(block + i);
      }
      PQBATCH_UNROLL
      for (std::size_t step = 0; step < 3; ++step) {
        PQBATCH_UNROLL
        for (std::size_t i = 0; i < 4; ++i) {
          rows[step + 1][2 * i] =
              shuffle<std::uint16_t, Zip<false>>(rows[step][i], rows[step][i + 4]);
          rows[step + 1][2 * i + 1] =
              shuffle<std::uint16_t, Zip<true>>(rows[step][i], rows[step][i + 4]);
        }
      }
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < 8; ++i) {
        x[block + i] = rows[3][i];
      }
    }
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < 8; ++i) {
      if constexpr (kLanes == 16) {
        exchange<std::uint64_t, 2>(x[i], x[i + 8]);
        to(i + 8) = x[i + 8];
      }
      to(i) = x[i];
    }
  }
};

}  // namespace pqbatch::saber
