// Multi-precision arithmetic on eight values, with limb k of each in one register and Montgomery's
// radix R = 2^(52 n). The interface is that of WordArithmetic.
//
// Limbs are in [0, 2^52), as the multiplier reads no more. The columns of a Wide are signed and
// carry nothing until it is reduced: under 2^8 halves of products meet in one, so it is below 2^60.
#pragma once

#include "batching/arithmetic/quadratic_field.h"
#include "batching/base/vector.h"
#include "schemes/sidh/field/primes.h"

namespace pqbatch::sidh {

template <class ScalarArithmetic, class Tag>
struct LaneArithmetic {
  using Scalar = ScalarArithmetic;
  using Prime = typename Scalar::Prime;
  using Isa = Tag;
  using Number = typename Prime::Number;
  using Limb = typename Isa::I64;
  static constexpr std::size_t kLanes = 8;
  static constexpr std::size_t kLimbBits = 52;
  static constexpr std::size_t kLimbs = (Prime::kBits + 5 + kLimbBits - 1) / kLimbBits;
  static constexpr std::size_t kRadixBits = kLimbBits * kLimbs;

  struct Limbs {
    Limb limbs[kLimbs];
  };
  struct Wide {
    Limb columns[2 * kLimbs];
  };
  struct Constant {
    std::int64_t limbs[kLimbs];
  };

  template <std::size_t Words>
  static constexpr Constant constant(const Integer<Words>& x) {
    Constant result{};
    for (std::size_t i = 0; i < kLimbs; ++i) {
      result.limbs[i] = static_cast<std::int64_t>(x.bits(kLimbBits * i, kLimbBits));
    }
    return result;
  }

  static void broadcast(Limbs& r, const Constant& x) {
    for (std::size_t i = 0; i < kLimbs; ++i) {
      r.limbs[i] = Limb{} + x.limbs[i];
    }
  }

  static void first_lane(Constant& r, const Limbs& x) {
    for (std::size_t i = 0; i < kLimbs; ++i) {
      r.limbs[i] = x.limbs[i][0];
    }
  }

  static PQBATCH_NOINLINE void pack(Limbs& r, const Number (&lanes)[kLanes]) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < kLimbs; ++i) {
        r.limbs[i][lane] = static_cast<std::int64_t>(lanes[lane].bits(kLimbBits * i, kLimbBits));
      }
    }
  }

  static PQBATCH_NOINLINE Number lane(const Limbs& x, std::size_t lane) {
    Number value{};
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kLimbs; ++i) {
      value.put(kLimbBits * i, static_cast<Word>(x.limbs[i][lane]));
    }
    return value;
  }

  template <std::size_t Distance>
  static void exchange_lanes(Limbs& r, const Limbs& a) {
    for (std::size_t i = 0; i < kLimbs; ++i) {
      r.limbs[i] = shuffle<std::int64_t, Partner<Distance>>(a.limbs[i], a.limbs[i]);
    }
  }

  static PQBATCH_NOINLINE void add(Limbs& r, const Limbs& a, const Limbs& b) {
    carry<kLimbs>(r.limbs, [&](std::size_t i) { return a.limbs[i] + b.limbs[i]; });
  }

  static PQBATCH_NOINLINE void subtract_add(Limbs& r, const Limbs& a, const Limbs& b,
                                            const Constant& c) {
    carry<kLimbs>(r.limbs, [&](std::size_t i) { return a.limbs[i] - b.limbs[i] + c.limbs[i]; });
  }

  static PQBATCH_INLINE LaneMask lanes_equal_to(const Limbs& a, const Constant& c) {
    Limb difference{};
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kLimbs; ++i) {
      difference |= a.limbs[i] ^ c.limbs[i];
    }
    return Isa::zero_lanes(difference);
  }

  static PQBATCH_INLINE void select(Limbs& r, LaneMask lanes, const Limbs& if_set,
                                    const Limbs& if_clear) {
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kLimbs; ++i) {
      Isa::select(r.limbs[i], lanes, if_set.limbs[i], if_clear.limbs[i]);
    }
  }

  static PQBATCH_NOINLINE void product(Wide& r, const Limbs& a, const Limbs& b) {
    multiply(r, a, b, [](std::size_t) { return Limb{}; });
  }

  static PQBATCH_NOINLINE void product_add(Wide& r, const Limbs& a, const Limbs& b, const Wide& c) {
    multiply(r, a, b, [&](std::size_t k) { return c.columns[k]; });
  }

  static PQBATCH_NOINLINE void square(Wide& r, const Limbs& a) {
    square(r, a, [](std::size_t) { return Limb{}; });
  }

  static PQBATCH_NOINLINE void sum_of_squares(Wide& r, const Limbs& a, const Limbs& b) {
    square(r, a);
    square(r, b, [&](std::size_t k) { return r.columns[k]; });
  }

  // As p = -1 mod 2^52, each limb of q is the lowest of t. Subtracting q leaves only that column's
  // carry, and what is left to add is q (p + 1), of which the low limbs are zero.
  static PQBATCH_NOINLINE void reduce(Limbs& r, Wide& t) {
    const Constant& plus_one = opaque(kPlusOne);
    Limb upper[kLimbs - kZeroLimbs];
    Limb columns[2 * kLimbs];
    PQBATCH_UNROLL
    for (std::size_t j = kZeroLimbs; j < kLimbs; ++j) {
      upper[j - kZeroLimbs] = Limb{} + plus_one.limbs[j];
      columns[j] = t.columns[j];
    }
    Limb carried{};
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kLimbs; ++i) {
      const Limb q = (i < kZeroLimbs ? t.columns[i] : columns[i]) + carried;
      carried = q >> kLimbBits;
      columns[i + kLimbs] = t.columns[i + kLimbs];
      row<kLimbs - kZeroLimbs>(columns + i + kZeroLimbs, upper, q);
    }
    columns[kLimbs] += carried;
    carry<kLimbs>(r.limbs, [&](std::size_t i) { return columns[kLimbs + i]; });
  }

 private:
  static constexpr std::int64_t kLimbMask = (std::int64_t{1} << kLimbBits) - 1;
  static constexpr std::size_t kZeroLimbs = Prime::kTwos / kLimbBits;
  static constexpr Constant kPlusOne = constant(Prime::kPlusOne);
  // From here on Karatsuba saves a seventh of the multiplications or more. Its sums run beside
  // them: p751 gains 5 to 10% on Zen 4. Zen 5 has two multipliers, and gains nothing.
  static constexpr std::size_t kKaratsubaLimbs = 12;

  template <std::size_t Distance>
  struct Partner {
    static constexpr std::size_t source(std::size_t lane, std::size_t /*lanes*/) {
      return lane ^ Distance;
    }
  };

  // Makes limbs of signed columns, whose sum must be in [0, 2^(52 Size)).
  template <std::size_t Size, class Columns>
  static PQBATCH_INLINE void carry(Limb* r, Columns column) {
    Limb sum = column(0);
    PQBATCH_UNROLL
    for (std::size_t i = 1; i < Size; ++i) {
      Limb next = column(i);
      Isa::settle(next);  // keeps its terms off the chain of carries
      r[i - 1] = sum & kLimbMask;
      sum = next + (sum >> kLimbBits);
    }
    r[Size - 1] = sum;
  }

  // Adds a b to Size + 1 columns.
  template <std::size_t Size>
  static PQBATCH_INLINE void row(Limb* columns, const Limb* a, const Limb& b) {
    PQBATCH_UNROLL
    for (std::size_t j = 0; j < Size; ++j) {
      Isa::add_low_product(columns[j], a[j], b);
    }
    PQBATCH_UNROLL
    for (std::size_t j = 0; j < Size; ++j) {
      Isa::add_high_product(columns[j + 1], a[j], b);
    }
  }

  // Calls done(k, column k of a b + start(k)) from k = 0 up, each as soon as it is complete.
  template <std::size_t Size, class Start, class Done>
  static PQBATCH_INLINE void schoolbook(const Limb* a, const Limb* b, Start start, Done done) {
    Limb held[Size];
    Limb columns[2 * Size];
    PQBATCH_UNROLL
    for (std::size_t j = 0; j < Size; ++j) {
      held[j] = a[j];
      columns[j] = start(j);
    }
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < Size; ++i) {
      columns[i + Size] = start(i + Size);
      row<Size>(columns + i, held, Limb{b[i]});
      done(i, columns[i]);
    }
    PQBATCH_UNROLL
    for (std::size_t k = Size; k < 2 * Size; ++k) {
      done(k, columns[k]);
    }
  }

  // r = a b + addend, for a and b below R/2.
  template <class Addend>
  static PQBATCH_INLINE void multiply(Wide& r, const Limbs& a, const Limbs& b, Addend addend) {
    const auto store = [&](std::size_t k, const Limb& column) { r.columns[k] = column; };
    if constexpr (kLimbs < kKaratsubaLimbs) {
      schoolbook<kLimbs>(a.limbs, b.limbs, addend, store);
    } else {
      // The high part is the longer, so that the sum of both parts fits in it.
      constexpr std::size_t kLow = (kLimbs - 1) / 2;
      constexpr std::size_t kHigh = kLimbs - kLow;
      const auto fold = [](Limb* sum, const Limb* x) {
        carry<kHigh>(sum, [&](std::size_t i) { return x[kLow + i] + (i < kLow ? x[i] : Limb{}); });
      };
      const auto zero = [](std::size_t) { return Limb{}; };
      Limb sum_a[kHigh];
      Limb sum_b[kHigh];
      Wide outer;  // the product of the low parts, then that of the high parts
      fold(sum_a, a.limbs);
      schoolbook<kLow>(a.limbs, b.limbs, zero,
                       [&](std::size_t k, const Limb& column) { outer.columns[k] = column; });
      fold(sum_b, b.limbs);
      schoolbook<kHigh>(
          a.limbs + kLow, b.limbs + kLow, zero,
          [&](std::size_t k, const Limb& column) { outer.columns[2 * kLow + k] = column; });
      const Limb* const parts = opaque(outer).columns;
      schoolbook<kHigh>(
          sum_a, sum_b,
          [&](std::size_t k) {
            const Limb both = parts[2 * kLow + k] + (k < 2 * kLow ? parts[k] : Limb{});
            return addend(kLow + k) + parts[kLow + k] - both;
          },
          [&](std::size_t k, const Limb& column) { store(kLow + k, column); });
      PQBATCH_UNROLL
      for (std::size_t k = 0; k < 2 * kLimbs; ++k) {
        if (k < kLow || k >= kLow + 2 * kHigh) {
          store(k, addend(k) + parts[k]);
        }
      }
    }
  }

  // r = a^2 + addend. The products of two different limbs are made once, and doubled.
  template <class Addend>
  static PQBATCH_INLINE void square(Wide& r, const Limbs& a, Addend addend) {
    const Limbs held = a;
    Limb cross[2 * kLimbs] = {};
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kLimbs; ++i) {
      PQBATCH_UNROLL
      for (std::size_t j = i + 1; j < kLimbs; ++j) {
        Isa::add_low_product(cross[i + j], held.limbs[i], held.limbs[j]);
      }
      PQBATCH_UNROLL
      for (std::size_t j = i + 1; j < kLimbs; ++j) {
        Isa::add_high_product(cross[i + j + 1], held.limbs[i], held.limbs[j]);
      }
      Limb low = addend(2 * i) + cross[2 * i] + cross[2 * i];
      Limb high = addend(2 * i + 1) + cross[2 * i + 1] + cross[2 * i + 1];
      Isa::add_low_product(low, held.limbs[i], held.limbs[i]);
      Isa::add_high_product(high, held.limbs[i], held.limbs[i]);
      r.columns[2 * i] = low;
      r.columns[2 * i + 1] = high;
    }
  }
};

}  // namespace pqbatch::sidh
