// The ifma back end with its four instructions written out, so that any CPU can check it.
#pragma once

#include "schemes/sidh/field/lane_arithmetic.h"
#include "schemes/sidh/field/prime_field.h"
#include "schemes/sidh/field/word_arithmetic.h"
#include "schemes/sidh/field/words_portable.h"

namespace pqbatch::sidh {

struct EmulatedIfma {
  using I64 = Vector<std::int64_t, 8>;

  static void settle(I64& /*value*/) {}

  static PQBATCH_NOINLINE void add_low_product(I64& sum, const I64& a, const I64& b) {
    for (int lane = 0; lane < 8; ++lane) {
      sum[lane] += static_cast<std::int64_t>(product(a[lane], b[lane]) & kMask);
    }
  }

  static PQBATCH_NOINLINE void add_high_product(I64& sum, const I64& a, const I64& b) {
    for (int lane = 0; lane < 8; ++lane) {
      sum[lane] += static_cast<std::int64_t>(product(a[lane], b[lane]) >> 52);
    }
  }

  static PQBATCH_NOINLINE LaneMask zero_lanes(const I64& a) {
    LaneMask lanes = 0;
    for (int lane = 0; lane < 8; ++lane) {
      lanes |= LaneMask{a[lane] == 0} << lane;
    }
    return lanes;
  }

  static PQBATCH_NOINLINE void select(I64& r, LaneMask lanes, const I64& if_set,
                                      const I64& if_clear) {
    for (int lane = 0; lane < 8; ++lane) {
      r[lane] = (lanes >> lane & 1) != 0 ? if_set[lane] : if_clear[lane];
    }
  }

 private:
  static constexpr Word kMask = (Word{1} << 52) - 1;

  static PQBATCH_INLINE DoubleWord product(Word a, Word b) {
    return DoubleWord{a & kMask} * (b & kMask);
  }
};

template <class Prime>
using FieldOf = PrimeField<LaneArithmetic<WordArithmetic<Prime, PortableWords>, EmulatedIfma>>;

}  // namespace pqbatch::sidh
