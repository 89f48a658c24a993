// A tag with the eight-lane multipliers of AVX-512 written out, so that any CPU can check the
// kernels that use them.
#pragma once

#include "batching/base/vector.h"
#include "batching/integers/integer.h"

namespace pqbatch {

struct EmulatedIfma {
  using I64 = Vector<std::int64_t, 8>;
  using U64 = Vector<std::uint64_t, 8>;

  template <class V>
  static void settle(V& /*value*/) {}

  template <class V>
  static PQBATCH_NOINLINE void add_low_product(V& sum, const V& a, const V& b) {
    for (int lane = 0; lane < 8; ++lane) {
      sum[lane] += static_cast<std::int64_t>(product(a[lane], b[lane]) & kMask);
    }
  }

  template <class V>
  static PQBATCH_NOINLINE void add_high_product(V& sum, const V& a, const V& b) {
    for (int lane = 0; lane < 8; ++lane) {
      sum[lane] += static_cast<std::int64_t>(product(a[lane], b[lane]) >> 52);
    }
  }

  static PQBATCH_NOINLINE U64 mul_low_words(const U64& a, const U64& b) {
    return (a & UINT32_MAX) * (b & UINT32_MAX);
  }

  static PQBATCH_NOINLINE U64 look_up(const Word (&entries)[8], const U64& index) {
    U64 found{};
    for (int lane = 0; lane < 8; ++lane) {
      found[lane] = entries[index[lane] % 8];
    }
    return found;
  }

  static PQBATCH_NOINLINE Word zero_lanes(const I64& a) {
    Word lanes = 0;
    for (int lane = 0; lane < 8; ++lane) {
      lanes |= Word{a[lane] == 0} << lane;
    }
    return lanes;
  }

  static PQBATCH_NOINLINE void select(I64& r, Word lanes, const I64& if_set, const I64& if_clear) {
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

}  // namespace pqbatch
