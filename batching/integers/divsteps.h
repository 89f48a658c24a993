// Inversion mod p in constant time, by Bernstein and Yang's divsteps with delta = 1/2 at first.
//
// A divstep takes (delta, f, g), with f odd, to (1 - delta, g, (g - f)/2) if delta > 0 and g is
// odd, and else to (1 + delta, f, (g + (g mod 2) f)/2). From (p, x) it ends at (+-gcd, 0). The low
// k bits of f and g decide the next k steps, so those are found on single words, and applied to the
// long numbers as one matrix. d and e follow f and g mod p, such that d x = f and e x = g.
#pragma once

#include "batching/integers/prime.h"

namespace pqbatch {

// Isa keeps apart the copies that are compiled with different flags.
template <class Prime, class Isa>
class Divsteps {
 public:
  using Number = typename Prime::Number;

  // For x in [0, p). Takes 0 to 0.
  static PQBATCH_NOINLINE Number invert(const Number& x) {
    Signed f = kPrime;
    Signed g = split(x);
    Signed d{};
    Signed e{{1}};
    std::int64_t twice_delta = 1;
    for (std::size_t round = 0; round < kRounds; ++round) {
      const Matrix step = next_steps(twice_delta, f.limbs[0], g.limbs[0]);
      apply(step, f, g, 0, 0);
      apply_mod_p(step, d, e);
    }
    return normalised(d, f.limbs[kLimbs - 1] >> 63);
  }

 private:
  __extension__ using Wide = __int128;

  // A word has room for 20 steps at a time, and a limb is three of those.
  static constexpr int kShortSteps = 20;
  static constexpr int kLimbBits = 3 * kShortSteps;
  static constexpr std::int64_t kLimbMask = (std::int64_t{1} << kLimbBits) - 1;
  static constexpr std::size_t kLimbs = Prime::kBits / kLimbBits + 1;
  // For 0 <= g <= f <= 2^b, n steps are enough if 4096 n >= 9437 b + 1. HOL Light has the proof,
  // as DIVSTEP_ENDTOEND_BITS_SIMPLE.
  static constexpr std::size_t kSteps = 9437 * Prime::kBits / 4096 + 1;
  static constexpr std::size_t kRounds = (kSteps + kLimbBits - 1) / kLimbBits;

  // The last limb has the sign, and the others are in [0, 2^60).
  struct Signed {
    std::int64_t limbs[kLimbs];
  };

  // k steps take (f, g) to (u f + v g, q f + r g) / 2^k, where |u| + |v| and |q| + |r| <= 2^k.
  struct Matrix {
    std::int64_t u, v, q, r;
  };

  static constexpr Signed split(const Number& x) {
    Signed result{};
    for (std::size_t i = 0; i < kLimbs; ++i) {
      result.limbs[i] = static_cast<std::int64_t>(x.bits(kLimbBits * i, kLimbBits));
    }
    return result;
  }
  static constexpr Signed kPrime = split(Prime::kValue);

  // Each row of the matrix shares a word with the low bits of its number, and all three are
  // halved together: after k steps the word of f is f - 2^(20 - k) (2^21 u + 2^42 v).
  // u, v, q and r are in (-2^k, 2^k], so negated they fit 21 signed bits, as f and g do.
  static PQBATCH_INLINE Matrix short_steps(std::int64_t& twice_delta, Word f_bits, Word g_bits) {
    constexpr Word kLow = (Word{1} << kShortSteps) - 1;
    auto f = static_cast<std::int64_t>((f_bits & kLow) - (Word{1} << 41));
    auto g = static_cast<std::int64_t>((g_bits & kLow) - (Word{1} << 62));
    std::int64_t negated = -twice_delta;
    PQBATCH_UNROLL
    for (int step = 0; step < kShortSteps; ++step) {
      const auto positive = static_cast<std::int64_t>(concealed(negated >> 63));
      const auto odd = static_cast<std::int64_t>(concealed(0 - (g & 1)));
      const std::int64_t swap = positive & odd;
      const std::int64_t sum = g + (((f ^ positive) - positive) & odd);
      f ^= (f ^ g) & swap;
      g = sum >> 1;
      negated = (negated ^ swap) + (~swap - 1);
    }
    twice_delta = -negated;
    constexpr std::int64_t kRounding = (std::int64_t{1} << 20) + (std::int64_t{1} << 41);
    const auto middle = [](std::int64_t word) {
      return -(static_cast<std::int64_t>(static_cast<Word>(word + (1 << 20)) << 22) >> 43);
    };
    return {middle(f), -((f + kRounding) >> 42), middle(g), -((g + kRounding) >> 42)};
  }

  static PQBATCH_INLINE Matrix next_steps(std::int64_t& twice_delta, Word f, Word g) {
    Matrix all{1, 0, 0, 1};
    PQBATCH_UNROLL
    for (int part = 0; part < kLimbBits / kShortSteps; ++part) {
      const Matrix m = short_steps(twice_delta, f, g);
      const Word next_f = (m.u * f + m.v * g) >> kShortSteps;
      g = (m.q * f + m.r * g) >> kShortSteps;
      f = next_f;
      all = {m.u * all.u + m.v * all.q, m.u * all.v + m.v * all.r, m.q * all.u + m.r * all.q,
             m.q * all.v + m.r * all.r};
    }
    return all;
  }

  // (a, b) becomes (m (a, b) + (more_a, more_b) p) / 2^60, which must be whole.
  static PQBATCH_INLINE void apply(const Matrix& m, Signed& a, Signed& b, std::int64_t more_a,
                                   std::int64_t more_b) {
    Wide sum_a = 0;
    Wide sum_b = 0;
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kLimbs; ++i) {
      sum_a += Wide{m.u} * a.limbs[i] + Wide{m.v} * b.limbs[i] + Wide{more_a} * kSparse.limbs[i];
      sum_b += Wide{m.q} * a.limbs[i] + Wide{m.r} * b.limbs[i] + Wide{more_b} * kSparse.limbs[i];
      if (i > 0) {
        a.limbs[i - 1] = concealed_limb(sum_a);
        b.limbs[i - 1] = concealed_limb(sum_b);
      }
      sum_a >>= kLimbBits;
      sum_b >>= kLimbBits;
    }
    a.limbs[kLimbs - 1] = static_cast<std::int64_t>(sum_a);
    b.limbs[kLimbs - 1] = static_cast<std::int64_t>(sum_b);
  }

  // Knowing a limb to be positive, gcc would multiply by it as unsigned and correct for the sign.
  static PQBATCH_INLINE std::int64_t concealed_limb(Wide sum) {
    return static_cast<std::int64_t>(concealed(static_cast<Word>(sum) & kLimbMask));
  }

  // p as (p + 1) - 1, so that an SIDH prime's low limbs are zero.
  static constexpr Signed kSparse = [] {
    Signed result = split(Prime::kPlusOne);
    --result.limbs[0];
    return result;
  }();

  // Keeps d and e in (-2p, p). With p added to a negative one, both are in (-p, p), and so is their
  // image over 2^60. Making that whole then takes away less than p.
  static PQBATCH_INLINE void apply_mod_p(const Matrix& m, Signed& d, Signed& e) {
    const std::int64_t d_sign = d.limbs[kLimbs - 1] >> 63;
    const std::int64_t e_sign = e.limbs[kLimbs - 1] >> 63;
    const auto multiple = [&](std::int64_t of_d, std::int64_t of_e) {
      const std::int64_t lifted = (of_d & d_sign) + (of_e & e_sign);
      const Word low = static_cast<Word>(of_d) * d.limbs[0] + static_cast<Word>(of_e) * e.limbs[0];
      return lifted -
             static_cast<std::int64_t>((lifted - Prime::kNegatedInverse * low) & kLimbMask);
    };
    apply(m, d, e, multiple(m.u, m.v), multiple(m.q, m.r));
  }

  // d or, if `negative` is all ones, -d, from (-2p, p) to [0, p).
  static PQBATCH_INLINE Number normalised(Signed d, std::int64_t negative) {
    const auto negate_and_lift = [&](std::int64_t flip, std::int64_t lift) {
      std::int64_t sum = 0;
      for (std::size_t i = 0; i < kLimbs; ++i) {
        sum = (sum >> kLimbBits) + (((d.limbs[i] + (kPrime.limbs[i] & lift)) ^ flip) - flip);
        d.limbs[i] = i + 1 < kLimbs ? sum & kLimbMask : sum;
      }
    };
    const auto sign = [&] {
      return static_cast<std::int64_t>(concealed(d.limbs[kLimbs - 1] >> 63));
    };
    negate_and_lift(negative, sign());
    negate_and_lift(0, sign());
    Number result{};
    for (std::size_t i = 0; i < kLimbs; ++i) {
      result.put(kLimbBits * i, static_cast<Word>(d.limbs[i]));
    }
    return result;
  }
};

}  // namespace pqbatch
