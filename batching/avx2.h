// The AVX2 tag, with the instructions that vector extensions cannot spell.
// Compile with PQBATCH_AVX2_FLAGS (InstructionSets.cmake).
#pragma once

#include <immintrin.h>

#include "batching/vector.h"

namespace pqbatch {

struct Avx2 {
  static constexpr std::size_t kVectorBytes = 32;
  using U16 = Vector<std::uint16_t, 16>;
  using U32 = Vector<std::uint32_t, 8>;

  // Products read their lanes as signed unless the name says otherwise.

  // floor(a b / 2^16).
  static PQBATCH_INLINE U16 mul_high(U16 a, U16 b) {
    return U16(_mm256_mulhi_epi16(__m256i(a), __m256i(b)));
  }
  static PQBATCH_INLINE U16 mul_high_unsigned(U16 a, U16 b) {
    return U16(_mm256_mulhi_epu16(__m256i(a), __m256i(b)));
  }

  // round(a b / 2^15).
  static PQBATCH_INLINE U16 mul_high_rounded(U16 a, U16 b) {
    return U16(_mm256_mulhrs_epi16(__m256i(a), __m256i(b)));
  }

  // Lane i is a[2i] b[2i] + a[2i+1] b[2i+1].
  static PQBATCH_INLINE U32 dot_pairs(U16 a, U16 b) {
    return U32(_mm256_madd_epi16(__m256i(a), __m256i(b)));
  }

  // Within each 16 bytes, byte i becomes byte index[i], or zero if index[i] is negative.
  static PQBATCH_INLINE U16 select_bytes(U16 a, U16 index) {
    return U16(_mm256_shuffle_epi8(__m256i(a), __m256i(index)));
  }

  // The even lanes of a and the odd lanes of b.
  static PQBATCH_INLINE U16 blend_odd(U16 a, U16 b) {
    return U16(_mm256_blend_epi16(__m256i(a), __m256i(b), 0xAA));
  }

  // Each 16 bytes from an address of their own.
  static PQBATCH_INLINE U16 load_blocks(const std::uint8_t* const (&from)[2]) {
    return U16(_mm256_set_m128i(load<__m128i>(from[1]), load<__m128i>(from[0])));
  }

  // Each 16 bytes `step` bytes after those before, in rising order.
  static PQBATCH_INLINE void store_blocks(std::uint8_t* to, std::size_t step, U16 a) {
    store(to, _mm256_castsi256_si128(__m256i(a)));
    store(to + step, _mm256_extracti128_si256(__m256i(a), 1));
  }
};

}  // namespace pqbatch
