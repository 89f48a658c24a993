// Polynomials to and from bytes, a register at a time. The contract is that of codec_scalar.h.
//
// Each 16-byte block of a register holds eight coefficients, which pack into exactly Width bytes.
// So every block is loaded or stored at an address of its own, and all are shuffled alike.
#pragma once

#include "batching/arithmetic/poly.h"

namespace pqbatch {

template <class Isa>
class SimdCodec {
 public:
  template <unsigned Width>
  static PQBATCH_NOINLINE void unpack(const std::uint8_t* bytes, Poly<Isa>& poly) {
    static_assert(Width <= 16);
    static constexpr Unpacking kMoves = unpacking(Width);
    const Unpacking& moves = opaque(kMoves);
    const V lift = load<V>(moves.lift);
    PQBATCH_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      const std::uint8_t* blocks[kBlocks];
      PQBATCH_UNROLL
      for (std::size_t b = 0; b < kBlocks; ++b) {
        blocks[b] = bytes + window(Width, v * kBlocks + b);
      }
      const V packed = Isa::load_blocks(blocks);
      const std::size_t row = has_room(Width, v) ? 0 : v;
      V top = Isa::select_bytes(packed, load<V>(moves.last_two[row])) * lift;
      if constexpr (Width > 10 && Width != 12) {  // other fields lie within two bytes
        top |= Isa::mul_high_unsigned(Isa::select_bytes(packed, load<V>(moves.third[row])), lift);
      }
      poly.vectors[v] = signed_top_bits<Width>(top);
    }
  }

  template <unsigned Width>
  static PQBATCH_NOINLINE void pack(const Poly<Isa>& poly, std::uint8_t* bytes) {
    static_assert(Width < 15,
                  "2^Width is a signed factor, and four fields and a nibble fit 64 bits");
    static constexpr Packing kMoves = packing(Width);
    const Packing& moves = opaque(kMoves);
    const V weights = load<V>(moves.weights);
    const V first_half = load<V>(moves.half[0]);
    const V second_half = load<V>(moves.half[1]);
    PQBATCH_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) {
      constexpr std::uint16_t kMask = (1U << Width) - 1;
      const auto twos = bit_cast<V64>(Isa::dot_pairs(poly.vectors[v] & kMask, weights));
      const V64 fours = (twos & 0xFFFFFFFF) | (twos >> 32 << (2 * Width));
      // With an odd width, the second four start in the middle of a byte.
      const V eights = Isa::select_bytes(bit_cast<V>(fours), first_half) |
                       Isa::select_bytes(bit_cast<V>(fours << (4 * Width % 8)), second_half);

      std::uint8_t* const to = bytes + v * kBlocks * Width;
      if (has_room(Width, v)) {
        Isa::store_blocks(to, Width, eights);  // each overwrites the excess of the one before
      } else {
        PQBATCH_UNROLL
        for (std::size_t b = 0; b < kBlocks; ++b) {
          std::memcpy(to + b * Width, reinterpret_cast<const std::uint8_t*>(&eights) + 16 * b,
                      Width);
        }
      }
    }
  }

 private:
  using V = typename Poly<Isa>::V;
  using V64 = Register<std::uint64_t, Isa>;
  static constexpr std::size_t kLanes = Poly<Isa>::kLanes;
  static constexpr std::size_t kVectors = Poly<Isa>::kVectors;
  static constexpr std::size_t kBlocks = sizeof(V) / 16;
  static constexpr int kZero = -1;  // as an index of select_bytes

  // Where the 16 bytes that hold a block's fields are read: at the first of them, or earlier if
  // that would pass the end of the polynomial.
  static PQBATCH_INLINE constexpr std::size_t window(unsigned width, std::size_t block) {
    const std::size_t last = packed_bytes(width) - 16;
    return block * width < last ? block * width : last;
  }

  // Whether all blocks of vector v have 16 bytes from their start to the end of the polynomial.
  static PQBATCH_INLINE constexpr bool has_room(unsigned width, std::size_t v) {
    const std::size_t block = (v + 1) * kBlocks - 1;
    return window(width, block) == block * width;
  }

  // A lane takes the last two bytes of its field and is multiplied by `lift`, a power of two that
  // moves the field to its top. The high half of a third byte's product fills in below.
  struct alignas(V) Unpacking {
    std::int8_t last_two[kVectors][sizeof(V)];
    std::int8_t third[kVectors][sizeof(V)];
    std::uint16_t lift[kLanes];
  };

  static constexpr Unpacking unpacking(unsigned width) {
    Unpacking moves{};
    for (std::size_t i = 0; i < kDegree; ++i) {
      const std::size_t v = i / kLanes;
      const std::size_t lane = i % kLanes;
      const int end_bit = static_cast<int>((i + 1) * width - 8 * window(width, i / 8));
      const int end_byte = (end_bit + 7) / 8;
      // An index that falls below 0 gives a zero byte, where no bit is needed.
      moves.last_two[v][2 * lane] = static_cast<std::int8_t>(end_byte - 2);
      moves.last_two[v][2 * lane + 1] = static_cast<std::int8_t>(end_byte - 1);
      moves.third[v][2 * lane] = kZero;
      moves.third[v][2 * lane + 1] = static_cast<std::int8_t>(end_byte - 3);
      moves.lift[lane] = 1U << static_cast<unsigned>(8 * end_byte - end_bit);
    }
    return moves;
  }

  // `weights` joins two fields. `half` moves each 64-bit half of a block to its place.
  struct alignas(V) Packing {
    std::uint16_t weights[kLanes];
    std::int8_t half[2][sizeof(V)];
  };

  static constexpr Packing packing(unsigned width) {
    Packing moves{};
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      moves.weights[lane] = lane % 2 == 0 ? 1 : 1U << width;
    }
    for (std::size_t i = 0; i < sizeof(V); ++i) {
      const int byte = static_cast<int>(i % 16);
      const int in_second = byte - static_cast<int>(width / 2);
      moves.half[0][i] = static_cast<std::int8_t>(byte < 8 ? byte : kZero);
      moves.half[1][i] =
          static_cast<std::int8_t>(in_second >= 0 && in_second < 8 ? 8 + in_second : kZero);
    }
    return moves;
  }
};

}  // namespace pqbatch
