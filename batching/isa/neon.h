// The tags of 64-bit ARM, with the instructions that vector extensions cannot spell.
#pragma once

#include <arm_neon.h>

#include "batching/isa/capabilities.h"

namespace pqbatch {

struct Neon : Capabilities {
  static constexpr std::size_t kVectorBytes = 16;
  static constexpr std::size_t kRegisters = 32;
  static constexpr bool kSelectsBytes = true;
  static constexpr bool kHasTableLookups = true;
  static constexpr bool kHasNeon = true;

  using U16 = Vector<std::uint16_t, 8>;
  using U32 = Vector<std::uint32_t, 4>;

  // Has `a` computed by now. Compilers otherwise regroup a long sum until its terms spill.
  template <class V>
  static PQBATCH_INLINE void settle(V& a) {
    __asm__ volatile("" : "+w"(a));
  }

  // Products read their lanes as signed unless the name says otherwise.

  // floor(a b / 2^16), and round(a b / 2^15), unless both are -2^15.
  static PQBATCH_INLINE U16 mul_high(U16 a, U16 b) {
    return U16(vqdmulhq_s16(int16x8_t(a), int16x8_t(b)) >> 1);
  }
  static PQBATCH_INLINE U16 mul_high_rounded(U16 a, U16 b) {
    return U16(vqrdmulhq_s16(int16x8_t(a), int16x8_t(b)));
  }

  // floor(a b / 2^16).
  static PQBATCH_INLINE U16 mul_high_unsigned(U16 a, U16 b) {
    return vuzp2q_u16(uint16x8_t(vmull_u16(vget_low_u16(a), vget_low_u16(b))),
                      uint16x8_t(vmull_high_u16(a, b)));
  }

  // Lane i is a[2i] b[2i] + a[2i+1] b[2i+1].
  static PQBATCH_INLINE uint32x4_t dot_pairs(U16 a, U16 b) {
    const auto x = int16x8_t(a);
    const auto y = int16x8_t(b);
    return uint32x4_t(
        vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
  }

  // The 64-bit products of 32-bit lanes, in an order that only these members know.
  struct Products {
    int64x2_t first, second;
  };
  static PQBATCH_INLINE Products products(U32 a, U32 b) {
    const auto x = int32x4_t(a);
    const auto y = int32x4_t(b);
    return {vmull_s32(vget_low_s32(x), vget_low_s32(y)), vmull_high_s32(x, y)};
  }
  static PQBATCH_INLINE U32 low_halves(const Products& p) {
    return vuzp1q_u32(uint32x4_t(p.first), uint32x4_t(p.second));
  }
  static PQBATCH_INLINE U32 high_halves(const Products& p) {
    return vuzp2q_u32(uint32x4_t(p.first), uint32x4_t(p.second));
  }

  // floor(a b / 2^kFractionBits), unless both are -2^31.
  static constexpr unsigned kFractionBits = 31;
  template <bool EqualPairs>
  static PQBATCH_INLINE U32 mul_fraction(U32 a, U32 b) {
    return U32(vqdmulhq_s32(int32x4_t(a), int32x4_t(b)));
  }

  // A register is one block of 16 bytes.
  static PQBATCH_INLINE U16 load_blocks(const std::uint8_t* const (&from)[1]) {
    return load<U16>(from[0]);
  }
  static PQBATCH_INLINE void store_blocks(std::uint8_t* to, std::size_t /*step*/, U16 a) {
    store(to, a);
  }

  // Bit i is the top bit of lane i.
  static PQBATCH_INLINE std::uint8_t signs(U16 a) {
    return vaddvq_u16(vcltzq_s16(int16x8_t(a)) & U16{1, 2, 4, 8, 16, 32, 64, 128});
  }

  // Byte i becomes byte index[i], or zero if index[i] is not in 0 to 15.
  static PQBATCH_INLINE U16 select_bytes(U16 a, U16 index) {
    return U16(vqtbl1q_u8(uint8x16_t(a), uint8x16_t(index)));
  }

  // Byte i is table[index[i]], or zero if index[i] is not in 0 to 31.
  static PQBATCH_INLINE U16 select_bytes_of_32(const std::uint8_t (&table)[32], U16 index) {
    const uint8x16x2_t both = {{load<uint8x16_t>(table), load<uint8x16_t>(table + 16)}};
    return U16(vqtbl2q_u8(both, uint8x16_t(index)));
  }

  // Byte i is table[index[i]], or byte i of `other` if index[i] is not in 0 to 15.
  static PQBATCH_INLINE U16 select_bytes_or(U16 other, const std::uint8_t (&table)[16], U16 index) {
    return U16(vqtbx1q_u8(uint8x16_t(other), load<uint8x16_t>(table), uint8x16_t(index)));
  }

  // 64 bytes in one instruction, as the array `val` of four registers.
  static PQBATCH_INLINE uint8x16x4_t load_four_tables(const void* from) {
    return vld1q_u8_x4(static_cast<const std::uint8_t*>(from));
  }
};

struct NeonSha2 : Neon {
  static constexpr bool kHasArmSha256 = true;
};

struct NeonSha3 : Neon {
  static constexpr bool kHasArmSha3 = true;
};

struct NeonSha512 : NeonSha3 {
  static constexpr bool kHasArmSha256 = true;
  static constexpr bool kHasArmSha512 = true;
};

}  // namespace pqbatch
