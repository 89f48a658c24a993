// The AVX-512 tag, with the instructions that vector extensions cannot spell.
// Compile with PQBATCH_AVX512_FLAGS (InstructionSets.cmake).
#pragma once

#include <immintrin.h>

#include "batching/vector.h"

namespace pqbatch {

struct Avx512 {
  static constexpr std::size_t kVectorBytes = 64;
  using I16 = Vector<std::int16_t, 32>;
  using I32 = Vector<std::int32_t, 16>;

  // floor(a b / 2^16), signed and unsigned.
  static PQBATCH_INLINE I16 mul_high(I16 a, I16 b) {
    return I16(_mm512_mulhi_epi16(__m512i(a), __m512i(b)));
  }
  static PQBATCH_INLINE I16 mul_high_unsigned(I16 a, I16 b) {
    return I16(_mm512_mulhi_epu16(__m512i(a), __m512i(b)));
  }

  // round(a b / 2^15).
  static PQBATCH_INLINE I16 mul_high_rounded(I16 a, I16 b) {
    return I16(_mm512_mulhrs_epi16(__m512i(a), __m512i(b)));
  }

  // Lane i is a[2i] b[2i] + a[2i+1] b[2i+1].
  static PQBATCH_INLINE I32 dot_pairs(I16 a, I16 b) {
    return I32(_mm512_madd_epi16(__m512i(a), __m512i(b)));
  }

  // Within each 16 bytes, byte i becomes byte index[i], or zero if index[i] is negative.
  static PQBATCH_INLINE I16 select_bytes(I16 a, I16 index) {
    return I16(_mm512_shuffle_epi8(__m512i(a), __m512i(index)));
  }
};

}  // namespace pqbatch
