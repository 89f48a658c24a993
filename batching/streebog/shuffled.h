// Streebog's round function LPS on byte shuffles, in constant time.
//
// The registers are laid out as in transpose.h, eight with one part and four with two.
// Their bytes are in the basis of nibbles.h.
#pragma once

#include "batching/streebog/nibbles.h"
#include "batching/streebog/transpose.h"

namespace pqbatch::streebog {

// Of 64-bit lanes.
struct SwappedParts {
  static constexpr std::size_t source(std::size_t i, std::size_t /*lanes*/) { return i ^ 2; }
};

template <class Isa, std::size_t Parts>
struct ShuffledRound {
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
    if constexpr (Isa::kHasTableLookups) {
      const auto tables = Isa::load_four_tables(maps);
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < 2; ++i) {
        images[i] = Isa::select_bytes(V(tables.val[2 * i]), x.low) ^
                    Isa::select_bytes(V(tables.val[2 * i + 1]), x.high);
      }
      maps = &opaque(maps[2]);  // that load takes no offset, but can step its address
    } else {
      images[0] = map(maps[0], x);
      images[1] = map(maps[1], x);
      maps += 2;
    }
  }

  // table[numerator - denominator], or 0 if either stands for log 0.
  static PQBATCH_INLINE V by_quotient(const std::uint8_t (&table)[32], V numerator, V denominator) {
    const U8 difference = U8(numerator) - U8(denominator);
    if constexpr (Isa::kHasTableLookups) {
      return Isa::select_bytes_of_32(table, V(difference));
    } else {
      const U8 reduced = difference - 15;  // wraps upward if no reduction is due
      return Isa::select_bytes(repeat<16>(table), V(reduced < difference ? reduced : difference));
    }
  }

  // table[x] where x < 16, and there u must be 0; elsewhere u.
  static PQBATCH_INLINE V or_if_small(V u, const std::uint8_t (&table)[16], V x) {
    if constexpr (Isa::kHasTableLookups) {
      return Isa::select_bytes_or(u, table, x);
    } else {
      return u | look_up(table, Isa::add_bytes_saturated(x, V{} + 0x7070));
    }
  }

  // S, from the byte (a, b) to the nibbles u and v.
  static PQBATCH_INLINE Nibbles substitute(const SboxTables& tables, V x) {
    const auto [a, b] = split(x);
    const V log_b = look_up(tables.log_of_b, b);
    V u = by_quotient(tables.u_of_quotient, look_up(tables.log_of_a, a), log_b);
    u = or_if_small(u, tables.u_of_a, x);
    return {u, by_quotient(tables.v_of_quotient, look_up(tables.numerator_of_u, u), log_b)};
  }

  static constexpr std::uint8_t kAlternate[16] = {0, 8,  1, 9,  2, 10, 3, 11,
                                                  4, 12, 5, 13, 6, 14, 7, 15};
  static constexpr std::uint8_t kSeparate[16] = {0, 2, 4, 6, 8, 10, 12, 14,
                                                 1, 3, 5, 7, 9, 11, 13, 15};

  static constexpr std::uint8_t encode_byte(std::uint8_t byte) { return kInput.coordinates[byte]; }

  // From plain words to the form that lps works on, and back.
  static PQBATCH_INLINE V encode(V words) {
    return map(kToNibbles, split(Isa::select_bytes(words, repeat<16>(kAlternate))));
  }
  static PQBATCH_INLINE V decode(V bytes) {
    return Isa::select_bytes(map(kFromNibbles, split(bytes)), repeat<16>(kSeparate));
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
