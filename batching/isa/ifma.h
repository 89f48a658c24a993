// The tag of AVX-512 with IFMA.
#pragma once

#include "batching/isa/avx512.h"

namespace pqbatch {

struct Ifma : Avx512 {
  using I64 = Vector<std::int64_t, 8>;

  // Each multiplies the low 52 bits of a and b, and adds one 52-bit half of that to `sum`.
  template <class V>
  static PQBATCH_INLINE void add_low_product(V& sum, const V& a, const V& b) {
    sum = V(_mm512_madd52lo_epu64(__m512i(sum), __m512i(a), __m512i(b)));
    settle(sum);
  }
  template <class V>
  static PQBATCH_INLINE void add_high_product(V& sum, const V& a, const V& b) {
    sum = V(_mm512_madd52hi_epu64(__m512i(sum), __m512i(a), __m512i(b)));
    settle(sum);
  }

  // Bit k of a mask stands for lane k.
  static PQBATCH_INLINE std::uint64_t zero_lanes(const I64& a) {
    return _mm512_testn_epi64_mask(__m512i(a), __m512i(a));
  }
  static PQBATCH_INLINE void select(I64& r, std::uint64_t lanes, const I64& if_set,
                                    const I64& if_clear) {
    r = I64(
        _mm512_mask_blend_epi64(static_cast<__mmask8>(lanes), __m512i(if_clear), __m512i(if_set)));
  }
};

}  // namespace pqbatch
