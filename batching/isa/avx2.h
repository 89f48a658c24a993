// The AVX2 tag, with the instructions that vector extensions cannot spell.
#pragma once

#include <immintrin.h>

#include "batching/isa/capabilities.h"

namespace pqbatch {

struct Avx2 : Capabilities {
  static constexpr std::size_t kVectorBytes = 32;
  static constexpr std::size_t kRegisters = 16;
  static constexpr bool kSelectsBytes = true;
  static constexpr bool kHasFewShifters = true;

  using U16 = Vector<std::uint16_t, 16>;
  using U32 = Vector<std::uint32_t, 8>;
  using U64 = Vector<std::uint64_t, 4>;

  // Has `a` computed by now. Compilers otherwise regroup a long sum until its terms spill.
  template <class V>
  static PQBATCH_INLINE void settle(V& a) {
    __asm__ volatile("" : "+v"(a));
  }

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

  // The 64-bit products of 32-bit lanes, in an order that only these members know.
  struct Products {
    U64 first, second;
  };
  static PQBATCH_INLINE Products products(U32 a, U32 b) {
    return {mul_even(a, b), mul_even(odd_lanes(a), odd_lanes(b))};
  }
  static PQBATCH_INLINE U32 low_halves(const Products& p) {
    return U32(_mm256_blend_epi32(__m256i(p.first), __m256i(p.second << 32), 0xAA));
  }
  static PQBATCH_INLINE U32 high_halves(const Products& p) {
    return U32(_mm256_blend_epi32(__m256i(odd_lanes(U32(p.first))), __m256i(p.second), 0xAA));
  }

  // floor(a b / 2^kFractionBits). EqualPairs says that lanes 2i and 2i + 1 of b are the same.
  static constexpr unsigned kFractionBits = 32;
  template <bool EqualPairs>
  static PQBATCH_INLINE U32 mul_fraction(U32 a, U32 b) {
    return high_halves({mul_even(a, b), mul_even(odd_lanes(a), EqualPairs ? b : odd_lanes(b))});
  }

  // The whole product of the low 32 bits of each lane, unsigned.
  static PQBATCH_INLINE U64 mul_low_words(U64 a, U64 b) {
    return U64(_mm256_mul_epu32(__m256i(a), __m256i(b)));
  }

  // Each lane becomes entries[index], for an index below 8. No address depends on it.
  static PQBATCH_INLINE U64 look_up(const std::uint64_t (&entries)[8], U64 index) {
    const U32 halves = U32(repeat_even_pairs(U16(index + index))) + U32{0, 1, 0, 1, 0, 1, 0, 1};
    const U32 lower = select_words(load<U32>(entries), halves);
    const U32 upper = select_words(load<U32>(entries + 4), halves);
    return U64(_mm256_blendv_pd(__m256d(lower), __m256d(upper), __m256d(index << 61)));
  }

  // Within each 16 bytes, byte i becomes byte index[i], or zero if index[i] is negative.
  static PQBATCH_INLINE U16 select_bytes(U16 a, U16 index) {
    return U16(_mm256_shuffle_epi8(__m256i(a), __m256i(index)));
  }

  // Lane i becomes lane index[i].
  static PQBATCH_INLINE U32 select_words(U32 a, U32 index) {
    return U32(_mm256_permutevar8x32_epi32(__m256i(a), __m256i(index)));
  }

  // Each byte is min(a + b, 255), unsigned.
  static PQBATCH_INLINE U16 add_bytes_saturated(U16 a, U16 b) {
    return U16(_mm256_adds_epu8(__m256i(a), __m256i(b)));
  }

  // The same Bytes bytes throughout the register. It is a plain load.
  template <std::size_t Bytes>
  static PQBATCH_INLINE U16 repeat(const std::uint8_t* from) {
    static_assert(Bytes == 16);
    return U16(_mm256_broadcastsi128_si256(load<__m128i>(from)));
  }

  // Of each four lanes, those whose bit is set in Mask from b, and the others from a.
  template <int Mask>
  static PQBATCH_INLINE U16 blend(U16 a, U16 b) {
    return U16(_mm256_blend_epi16(__m256i(a), __m256i(b), Mask * 0x11));
  }

  // The even or the odd 32-bit lanes, each twice. From memory these are plain loads.
  static PQBATCH_INLINE U16 repeat_even_pairs(U16 a) { return U16(_mm256_moveldup_ps(__m256(a))); }
  static PQBATCH_INLINE U16 repeat_odd_pairs(U16 a) { return U16(_mm256_movehdup_ps(__m256(a))); }

  // Bit i is the top bit of lane i.
  static PQBATCH_INLINE std::uint16_t signs(U16 a) {
    const int each_byte_twice = _mm256_movemask_epi8(_mm256_packs_epi16(__m256i(a), __m256i(a)));
    return static_cast<std::uint16_t>(each_byte_twice >> 8);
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

 private:
  static PQBATCH_INLINE U32 odd_lanes(U32 a) { return U32(repeat_odd_pairs(U16(a))); }
  static PQBATCH_INLINE U64 mul_even(U32 a, U32 b) {
    return U64(_mm256_mul_epi32(__m256i(a), __m256i(b)));
  }
};

}  // namespace pqbatch
