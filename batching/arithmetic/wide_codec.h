// Fields of up to 24 bits, between bytes and 32-bit lanes.
//
// The bytes are one little-endian integer, in which field i is the Width bits from bit Width * i.
// Each function is constant time, and touches no other byte.
#pragma once

#include "batching/arithmetic/poly.h"

namespace pqbatch {

template <class Isa>
class WideCodec {
  using V = typename WidePoly<Isa>::V;
  static constexpr std::size_t kLanes = WidePoly<Isa>::kLanes;

 public:
  // Calls take(v, fields) for each vector of Count fields.
  template <unsigned Width, std::size_t Count, class Take>
  static PQBATCH_INLINE void read(const std::uint8_t* bytes, Take take) {
    static_assert(Width <= 24 && Count % kLanes == 0 && Count <= kRun &&
                  Count * Width >= 8 * sizeof(V));
    PQBATCH_UNROLL
    for (std::size_t v = 0; v < Count / kLanes; ++v) {
      take(v, aligned_fields<Width, Count * Width / 8>(bytes, v) & ((1U << Width) - 1));
    }
  }

  // Each vector of the polynomial is map(its fields).
  template <unsigned Width, class Map>
  static PQBATCH_INLINE void unpack(const std::uint8_t* bytes, WidePoly<Isa>& poly, Map map) {
    PQBATCH_NO_UNROLL
    for (std::size_t first = 0; first < kDegree; first += kRun) {
      V* const run = poly.vectors + first / kLanes;
      read<Width, kRun>(bytes + first / 8 * Width,
                        [&](std::size_t v, V fields) { run[v] = map(fields); });
    }
  }

  // The coefficients are below 2^Width. Narrower ones are packed faster as a Poly.
  template <unsigned Width>
  static PQBATCH_NOINLINE void pack(const WidePoly<Isa>& poly, std::uint8_t* bytes) {
    static_assert(Width % 2 == 0, "32 fields fill whole words");
    const auto* coeffs = reinterpret_cast<const std::uint8_t*>(poly.vectors);
    for (std::size_t run = 0; run < kDegree / 32; ++run) {
      std::uint64_t word = 0;
      unsigned bits = 0;
      PQBATCH_UNROLL
      for (int i = 0; i < 32; ++i, coeffs += 4) {
        const std::uint64_t field = load<std::uint32_t>(coeffs);
        word |= field << bits;
        bits += Width;
        if (bits >= 64) {
          store(bytes, word);
          bytes += 8;
          bits -= 64;
          word = field >> (Width - bits);
        }
      }
    }
  }

 private:
  static constexpr std::size_t kMostVectors = 16;  // that are read without a loop
  static constexpr std::size_t kRun = kMostVectors * kLanes;

  // Where `size` bytes are read for the fields from `first` on: at its own byte, or earlier if that
  // would pass the end.
  template <unsigned Width, std::size_t Bytes>
  static PQBATCH_INLINE constexpr std::size_t window(std::size_t first, std::size_t size) {
    return first * Width / 8 + size < Bytes ? first * Width / 8 : Bytes - size;
  }

  // Each 16 bytes of a register take the words that hold their four fields. Each lane then takes
  // the four bytes in which its field begins, and is shifted down to the field.
  struct alignas(V) Moves {
    std::uint32_t words[kLanes];
    std::uint8_t bytes[sizeof(V)];
    std::uint32_t shift[kLanes];
  };

  struct AllMoves {
    Moves of_vector[kMostVectors];
  };

  template <unsigned Width, std::size_t Bytes>
  static constexpr AllMoves all_moves() {
    AllMoves all{};
    for (std::size_t i = 0; i < 8 * Bytes / Width; ++i) {
      Moves& moves = all.of_vector[i / kLanes];
      const std::size_t lane = i % kLanes;
      const std::size_t bit = i * Width - 8 * window<Width, Bytes>(i - lane, sizeof(V));
      const std::size_t first_word = kLanes == 4 ? 0 : (bit - lane % 4 * Width) / 32;
      moves.words[lane] = (first_word + lane % 4) % kLanes;
      for (std::size_t byte = 0; byte < 4; ++byte) {
        moves.bytes[4 * lane + byte] = (bit / 8 - 4 * first_word + byte) % 16;
      }
      moves.shift[lane] = bit % 8;
    }
    return all;
  }

  // The fields of vector v, with other bits above them.
  template <unsigned Width, std::size_t Bytes>
  static PQBATCH_INLINE V aligned_fields(const std::uint8_t* bytes, std::size_t v) {
    if constexpr (Isa::kSelectsBytes) {
      using U16 = typename Isa::U16;
      static constexpr AllMoves kMoves = all_moves<Width, Bytes>();
      const std::size_t start = window<Width, Bytes>(v * kLanes, sizeof(V));
      // The moves repeat as soon as a vector starts on a byte, but for a window that was moved.
      const Moves& usual = opaque(kMoves).of_vector[kLanes * Width % 8 == 0 ? 0 : v % 2];
      const Moves& moves = start == v * kLanes * Width / 8 ? usual : opaque(kMoves).of_vector[v];
      V fields = load<V>(bytes + start);
      if constexpr (kLanes > 4) {
        fields = Isa::select_words(fields, load<V>(moves.words));
      }
      fields = V(Isa::select_bytes(U16(fields), load<U16>(moves.bytes)));
      return Width % 8 == 0 ? fields : fields >> load<V>(usual.shift);
    } else {
      V fields;
      PQBATCH_UNROLL
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const std::size_t i = v * kLanes + lane;
        const std::size_t start = window<Width, Bytes>(i, 4);
        fields[lane] = load<std::uint32_t>(bytes + start) >> (i * Width - 8 * start);
      }
      return fields;
    }
  }
};

}  // namespace pqbatch
