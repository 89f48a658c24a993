// The AVX-512 tag, with the instructions that vector extensions cannot spell.
#pragma once

#include <immintrin.h>

#include "batching/isa/capabilities.h"

namespace pqbatch {

// A mask of all ones costs nothing. Without it, some of these draw a false warning from gcc 12.
struct Avx512 : Capabilities {
  static constexpr std::size_t kVectorBytes = 64;
  static constexpr std::size_t kRegisters = 32;
  static constexpr bool kSelectsBytes = true;
  static constexpr bool kCompressesLanes = true;
  static constexpr bool kHasTernaryLogic = true;
  static constexpr bool kHasAvx512 = true;
  static constexpr bool kRotatesLanes = true;
  static constexpr bool kHasFastHalves = true;

  using U16 = Vector<std::uint16_t, 32>;
  using U32 = Vector<std::uint32_t, 16>;
  using U64 = Vector<std::uint64_t, 8>;

  // Has `a` computed by now. Compilers otherwise regroup a long sum until its terms spill.
  template <class V>
  static PQBATCH_INLINE void settle(V& a) {
    __asm__ volatile("" : "+v"(a));
  }

  // Products read their lanes as signed unless the name says otherwise.

  // floor(a b / 2^16).
  static PQBATCH_INLINE U16 mul_high(U16 a, U16 b) {
    return U16(_mm512_mulhi_epi16(__m512i(a), __m512i(b)));
  }
  static PQBATCH_INLINE U16 mul_high_unsigned(U16 a, U16 b) {
    return U16(_mm512_mulhi_epu16(__m512i(a), __m512i(b)));
  }

  // round(a b / 2^15).
  static PQBATCH_INLINE U16 mul_high_rounded(U16 a, U16 b) {
    return U16(_mm512_mulhrs_epi16(__m512i(a), __m512i(b)));
  }

  // Lane i is a[2i] b[2i] + a[2i+1] b[2i+1].
  static PQBATCH_INLINE U32 dot_pairs(U16 a, U16 b) {
    return U32(_mm512_madd_epi16(__m512i(a), __m512i(b)));
  }

  // The 64-bit products of 32-bit lanes, in an order that only these members know.
  struct Products {
    U64 first, second;
  };
  static PQBATCH_INLINE Products products(U32 a, U32 b) {
    return {mul_even(a, b), mul_even(odd_lanes(a), odd_lanes(b))};
  }
  static PQBATCH_INLINE U32 low_halves(const Products& p) {
    return U32(_mm512_mask_moveldup_ps(__m512(p.first), 0xAAAA, __m512(p.second)));
  }
  static PQBATCH_INLINE U32 high_halves(const Products& p) {
    return U32(_mm512_mask_movehdup_ps(__m512(p.second), 0x5555, __m512(p.first)));
  }

  // floor(a b / 2^kFractionBits). EqualPairs says that lanes 2i and 2i + 1 of b are the same.
  static constexpr unsigned kFractionBits = 32;
  template <bool EqualPairs>
  static PQBATCH_INLINE U32 mul_fraction(U32 a, U32 b) {
    return high_halves({mul_even(a, b), mul_even(odd_lanes(a), EqualPairs ? b : odd_lanes(b))});
  }

  // The whole product of the low 32 bits of each lane, unsigned.
  static PQBATCH_INLINE U64 mul_low_words(U64 a, U64 b) {
    return U64(_mm512_maskz_mul_epu32(0xFF, __m512i(a), __m512i(b)));
  }

  // Each lane becomes entries[index], for an index below 8. No address depends on it.
  static PQBATCH_INLINE U64 look_up(const std::uint64_t (&entries)[8], U64 index) {
    return U64(_mm512_maskz_permutexvar_epi64(0xFF, __m512i(index), load<__m512i>(entries)));
  }

  // Within each 16 bytes, byte i becomes byte index[i], or zero if index[i] is negative.
  static PQBATCH_INLINE U16 select_bytes(U16 a, U16 index) {
    return U16(_mm512_shuffle_epi8(__m512i(a), __m512i(index)));
  }

  // Lane i becomes lane index[i].
  static PQBATCH_INLINE U32 select_words(U32 a, U32 index) {
    return U32(_mm512_maskz_permutexvar_epi32(0xFFFF, __m512i(index), __m512i(a)));
  }

  // Each byte is min(a + b, 255), unsigned.
  static PQBATCH_INLINE U16 add_bytes_saturated(U16 a, U16 b) {
    return U16(_mm512_adds_epu8(__m512i(a), __m512i(b)));
  }

  // The same Bytes bytes throughout the register. It is a plain load.
  template <std::size_t Bytes>
  static PQBATCH_INLINE U16 repeat(const std::uint8_t* from) {
    if constexpr (Bytes == 16) {
      return U16(_mm512_maskz_broadcast_i32x4(0xFFFF, load<__m128i>(from)));
    } else {
      static_assert(Bytes == 32);
      return U16(_mm512_maskz_broadcast_i64x4(0xFF, load<__m256i>(from)));
    }
  }

  // Of each four lanes, those whose bit is set in Mask from b, and the others from a.
  template <int Mask>
  static PQBATCH_INLINE U16 blend(U16 a, U16 b) {
    return U16(_mm512_mask_blend_epi16(Mask * 0x11111111U, __m512i(a), __m512i(b)));
  }

  // The even or the odd 32-bit lanes, each twice. From memory these are plain loads.
  static PQBATCH_INLINE U16 repeat_even_pairs(U16 a) {
    return U16(_mm512_maskz_moveldup_ps(0xFFFF, __m512(a)));
  }
  static PQBATCH_INLINE U16 repeat_odd_pairs(U16 a) {
    return U16(_mm512_maskz_movehdup_ps(0xFFFF, __m512(a)));
  }

  // Bit i is the top bit of lane i.
  static PQBATCH_INLINE std::uint32_t signs(U16 a) { return _mm512_movepi16_mask(__m512i(a)); }

  // Bit i says whether lane i is below `limit`.
  static PQBATCH_INLINE std::uint16_t lanes_below(U32 a, U32 limit) {
    return _mm512_cmplt_epu32_mask(__m512i(a), __m512i(limit));
  }

  // Writes the lanes whose bit is set as 16-bit numbers, and 32 bytes in all. Merging into `a`
  // spares Zen 4 a false dependency.
  static PQBATCH_INLINE void store_lanes(std::uint8_t* to, U32 a, std::uint16_t kept) {
    const __m512i packed = _mm512_mask_compress_epi32(__m512i(a), kept, __m512i(a));
    __m256i narrow = _mm512_maskz_cvtepi32_epi16(0xFFFF, packed);
    settle(narrow);  // or gcc narrows and stores in one instruction, which is slower
    store(to, narrow);
  }

  // Each bit of the result is bit 4a + 2b + c of Table.
  template <int Table, class V>
  static PQBATCH_INLINE V logic3(V a, V b, V c) {
    if constexpr (sizeof(V) == 64) {
      return V(_mm512_ternarylogic_epi64(__m512i(a), __m512i(b), __m512i(c), Table));
    } else if constexpr (sizeof(V) == 32) {
      return V(_mm256_ternarylogic_epi64(__m256i(a), __m256i(b), __m256i(c), Table));
    } else {
      return V(_mm_ternarylogic_epi64(__m128i(a), __m128i(b), __m128i(c), Table));
    }
  }

  // gcc makes two instructions of any formula for it.
  template <class V>
  static PQBATCH_INLINE V majority(V a, V b, V c) {
    return logic3<0b11101000>(a, b, c);
  }

  // Each 32 bytes at an address of their own.
  static PQBATCH_INLINE U64 load_halves(const std::uint8_t* low, const std::uint8_t* high) {
    const __m512i a = _mm512_castsi256_si512(load<__m256i>(low));
    return U64(_mm512_maskz_inserti64x4(0xFF, a, load<__m256i>(high), 1));
  }
  static PQBATCH_INLINE void store_halves(std::uint8_t* low, std::uint8_t* high, U64 a) {
    store(low, _mm512_maskz_extracti64x4_epi64(0xF, __m512i(a), 0));
    store(high, _mm512_maskz_extracti64x4_epi64(0xF, __m512i(a), 1));
  }

  // Each 16 bytes from an address of their own.
  static PQBATCH_INLINE U16 load_blocks(const std::uint8_t* const (&from)[4]) {
    __m512i a = _mm512_castsi128_si512(load<__m128i>(from[0]));
    a = _mm512_inserti32x4(a, load<__m128i>(from[1]), 1);
    a = _mm512_inserti32x4(a, load<__m128i>(from[2]), 2);
    return U16(_mm512_inserti32x4(a, load<__m128i>(from[3]), 3));
  }

  // Each 16 bytes `step` bytes after those before, in rising order.
  static PQBATCH_INLINE void store_blocks(std::uint8_t* to, std::size_t step, U16 a) {
    store(to, _mm512_maskz_extracti32x4_epi32(0xF, __m512i(a), 0));
    store(to + step, _mm512_maskz_extracti32x4_epi32(0xF, __m512i(a), 1));
    store(to + 2 * step, _mm512_maskz_extracti32x4_epi32(0xF, __m512i(a), 2));
    store(to + 3 * step, _mm512_maskz_extracti32x4_epi32(0xF, __m512i(a), 3));
  }

 private:
  static PQBATCH_INLINE U32 odd_lanes(U32 a) { return U32(repeat_odd_pairs(U16(a))); }
  static PQBATCH_INLINE U64 mul_even(U32 a, U32 b) {
    return U64(_mm512_maskz_mul_epi32(0xFF, __m512i(a), __m512i(b)));
  }
};

}  // namespace pqbatch
