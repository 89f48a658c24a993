// Streebog's round function LPS on byte shuffles, in constant time.
//
// Each 16 bytes of a register hold one word of two states, whose bytes alternate, in the basis of
// streebog_nibbles.h. With one part, register j holds word j of all states. With two, 32 bytes hold
// two words of the same two states, and four registers are enough.
#pragma once

#ifdef __aarch64__
#include <arm_neon.h>
#endif

#include "batching/streebog_nibbles.h"
#include "batching/vector.h"

namespace pqbatch::streebog {

// Of 64-bit lanes.
struct SwappedParts {
  static constexpr std::size_t source(std::size_t i, std::size_t /*lanes*/) { return i ^ 2; }
};

// Of 32-bit lanes: the lower halves of both parts make the first part, and the upper the second.
struct MergedParts {
  static constexpr std::size_t source(std::size_t i, std::size_t /*lanes*/) {
    return i / 8 * 8 + i % 8 / 2 + i % 2 * 4;
  }
};

template <class Isa, std::size_t Parts>
struct Round {
  using V = typename Isa::U16;
  using U8 = Register<std::uint8_t, Isa>;
  static constexpr std::size_t kRegisters = kWords / Parts;
  using State = V[kRegisters];

  struct Nibbles {
    V low, high;
  };

  static PQBATCH_INLINE Nibbles split(V bytes) { return {V(U8(bytes) & 15), V(U8(bytes) >> 4)}; }

  // A table as often as a register has room for.
  template <std::size_t Bytes>
  static PQBATCH_INLINE V repeat(const std::uint8_t* table) {
    if constexpr (Bytes == sizeof(V)) {
      return load<V>(table);
    } else {
      return Isa::template repeat<Bytes>(table);
    }
  }

  template <std::size_t Bytes>
  static PQBATCH_INLINE V look_up(const std::uint8_t (&table)[Bytes], V index) {
    return Isa::select_bytes(repeat<Bytes>(table), index);
  }

  template <std::size_t MapParts>
  static PQBATCH_INLINE V map(const ByteMap<MapParts>& tables, const Nibbles& x) {
    return look_up(tables.low, x.low) ^ look_up(tables.high, x.high);
  }

  // Two maps of the same nibbles. Leaves `maps` at the one after them.
  static PQBATCH_INLINE void map_twice(const ByteMap<Parts>*& maps, const Nibbles& x,
                                       V (&images)[2]) {
#ifdef __aarch64__
    const uint8x16x4_t tables = vld1q_u8_x4(reinterpret_cast<const std::uint8_t*>(maps));
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < 2; ++i) {
      images[i] = Isa::select_bytes(V(tables.val[2 * i]), x.low) ^
                  Isa::select_bytes(V(tables.val[2 * i + 1]), x.high);
    }
    maps = &opaque(maps[2]);  // LD1 takes no offset, but can step its address
#else
    images[0] = map(maps[0], x);
    images[1] = map(maps[1], x);
    maps += 2;
#endif
  }

  // by_quotient gives table[numerator - denominator], or 0 if either stands for log 0.
  // or_if_small gives table[x] where x < 16, and there u must be 0; elsewhere it gives u.
#ifdef __aarch64__
  static PQBATCH_INLINE V by_quotient(const std::uint8_t (&table)[32], V numerator, V denominator) {
    const uint8x16x2_t both = {{load<uint8x16_t>(table), load<uint8x16_t>(table + 16)}};
    return V(vqtbl2q_u8(both, uint8x16_t(numerator) - uint8x16_t(denominator)));
  }
  static PQBATCH_INLINE V or_if_small(V u, const std::uint8_t (&table)[16], V x) {
    return V(vqtbx1q_u8(uint8x16_t(u), load<uint8x16_t>(table), uint8x16_t(x)));
  }
#else
  static PQBATCH_INLINE V by_quotient(const std::uint8_t (&table)[32], V numerator, V denominator) {
    const U8 difference = U8(numerator) - U8(denominator);
    const U8 reduced = difference - 15;  // wraps upward if no reduction is due
    return Isa::select_bytes(repeat<16>(table), V(reduced < difference ? reduced : difference));
  }
  static PQBATCH_INLINE V or_if_small(V u, const std::uint8_t (&table)[16], V x) {
    return u | look_up(table, Isa::add_bytes_saturated(x, V{} + 0x7070));
  }
#endif

  // S, from the byte (a, b) to the nibbles u and v.
  static PQBATCH_INLINE Nibbles substitute(const SboxTables& tables, V x) {
    const auto [a, b] = split(x);
    const V log_b = look_up(tables.log_of_b, b);
    V u = by_quotient(tables.u_of_quotient, look_up(tables.log_of_a, a), log_b);
    u = or_if_small(u, tables.u_of_a, x);
    return {u, by_quotient(tables.v_of_quotient, look_up(tables.numerator_of_u, u), log_b)};
  }

  template <class T>
  static PQBATCH_INLINE void interleave(V& a, V& b) {
    const V lower = shuffle<T, Interleaved<T, false>>(a, b);
    b = shuffle<T, Interleaved<T, true>>(a, b);
    a = lower;
  }

  // Transposes each state's 8 by 8 bytes.
  static PQBATCH_INLINE void transpose_bytes(State& x) {
    if constexpr (Parts == 1) {
      PQBATCH_UNROLL
      for (std::size_t stage = 0; stage < 3; ++stage) {
        const std::size_t distance = 4 >> stage;
        PQBATCH_UNROLL
        for (std::size_t r = 0; r < kRegisters; ++r) {
          if ((r & distance) == 0) {
            interleave<std::uint16_t>(x[r], x[r + distance]);
          }
        }
      }
    } else {
      interleave<std::uint16_t>(x[0], x[1]);
      interleave<std::uint16_t>(x[2], x[3]);
      V merged[4];
      PQBATCH_UNROLL
      for (std::size_t r = 0; r < 4; ++r) {
        const V both = x[r % 2 * 2 + r / 2];
        merged[r] = shuffle<std::uint32_t, MergedParts>(both, both);
      }
      interleave<std::uint64_t>(merged[0], merged[1]);
      interleave<std::uint64_t>(merged[2], merged[3]);
      PQBATCH_UNROLL
      for (std::size_t r = 0; r < 4; ++r) {
        x[r] = merged[r];
      }
    }
  }

  // x = LPS(x).
  static PQBATCH_INLINE void lps(State& x) {
    // Hidden anew on each call, or a loop of calls would begin by copying the tables to the stack.
    const ByteMap<Parts>* maps = kMatrixTables<Parts>.at;
    __asm__ volatile("" : "+r"(maps));

    // L before P: the bytes that L mixes are still in the same place of each register.
    V sums[kWords] = {};
    PQBATCH_UNROLL
    for (std::size_t r = 0; r < kRegisters; ++r) {
      const Nibbles image = substitute(opaque(kSbox), x[r]);
      PQBATCH_UNROLL
      for (std::size_t k = 0; k < kWords; k += 2) {
        V terms[2];
        map_twice(maps, image, terms);
        sums[k] ^= terms[0];
        sums[k + 1] ^= terms[1];
        Isa::settle(sums[k]);
        Isa::settle(sums[k + 1]);
      }
    }
    PQBATCH_UNROLL
    for (std::size_t r = 0; r < kRegisters; ++r) {
      x[r] = sums[r];
      if constexpr (Parts == 2) {
        x[r] ^= shuffle<std::uint64_t, SwappedParts>(sums[r + 4], sums[r + 4]);
      }
    }
    transpose_bytes(x);
  }
};

}  // namespace pqbatch::streebog
