// The loop of SampleNTT (FIPS 203, Algorithm 7). Variable time: its input must be public.
//
// `keep_below_q_vartime` reads `candidates` 12-bit numbers, a multiple of 16, writes those below q
// as 16-bit ones, and returns how many they are. It may write kRejectionSlack more after them, and
// read up to 32 bytes past its input.
#pragma once

#include "schemes/mlkem/params.h"

namespace pqbatch::mlkem {

constexpr std::size_t kRejectionSlack = 8;

template <class Isa>
struct ScalarRejection {
  static PQBATCH_NOINLINE std::size_t keep_below_q_vartime(const std::uint8_t* bytes,
                                                           std::size_t candidates,
                                                           std::uint8_t* out) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < candidates; i += 2, bytes += 3) {
      const auto both = load<std::uint32_t>(bytes);
      for (const std::uint32_t d : {both & 0xFFFU, both >> kCoeffBits & 0xFFFU}) {
        store(out + 2 * kept, static_cast<std::uint16_t>(d));
        kept += d < kQ ? 1 : 0;
      }
    }
    return kept;
  }
};

// For each set of the eight lanes of a block: the shuffle that moves them to its front, and how
// many bytes they fill.
struct alignas(64) Compaction {
  std::uint8_t order[256][16];
  std::uint8_t bytes[256];
};

constexpr Compaction compaction() {
  Compaction table{};
  for (unsigned set = 0; set < 256; ++set) {
    for (std::uint8_t byte = 0; byte < 16; ++byte) {
      if ((set >> (byte / 2U) & 1U) != 0) {
        table.order[set][table.bytes[set]++] = byte;
      }
    }
  }
  return table;
}

inline constexpr Compaction kCompaction = compaction();

// Each 16-byte block of a register takes eight candidates, from 12 bytes.
template <class Isa>
class SimdRejection {
 public:
  static PQBATCH_NOINLINE std::size_t keep_below_q_vartime(const std::uint8_t* bytes,
                                                           std::size_t candidates,
                                                           std::uint8_t* out) {
    static constexpr Spreading kSpreading = spreading();
    const V order = load<V>(opaque(kSpreading).order);
    const V lift = load<V>(opaque(kSpreading).lift);
    std::uint8_t* end = out;
    for (; candidates >= kLanes; candidates -= kLanes, bytes += kBlocks * kCoeffBits) {
      end = keep(read(bytes, order, lift), ~0U, end);
    }
    if (kLanes > 16 && candidates != 0) {
      end = keep(read(bytes, order, lift), 0xFFFF, end);
    }
    return static_cast<std::size_t>(end - out) / 2;
  }

 private:
  using V = typename Poly<Isa>::V;
  static constexpr std::size_t kLanes = Poly<Isa>::kLanes;
  static constexpr std::size_t kBlocks = sizeof(V) / 16;

  // A lane takes the two bytes that hold its candidate, and `lift` moves that to their top.
  struct alignas(V) Spreading {
    std::uint8_t order[sizeof(V)];
    std::uint16_t lift[kLanes];
  };

  static constexpr Spreading spreading() {
    Spreading moves{};
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      moves.order[2 * lane] = lane % 8 * kCoeffBits / 8;
      moves.order[2 * lane + 1] = moves.order[2 * lane] + 1;
      moves.lift[lane] = lane % 2 == 0 ? 16 : 1;
    }
    return moves;
  }

  static PQBATCH_INLINE V read(const std::uint8_t* bytes, V order, V lift) {
    const std::uint8_t* from[kBlocks];
    PQBATCH_UNROLL
    for (std::size_t b = 0; b < kBlocks; ++b) {
      from[b] = bytes + b * kCoeffBits;
    }
    return Isa::select_bytes(Isa::load_blocks(from), order) * lift >> (16 - kCoeffBits);
  }

  // Appends those of the given lanes that are below q, and returns the new end.
  static PQBATCH_INLINE std::uint8_t* keep(V candidates, std::uint32_t lanes, std::uint8_t* end) {
    const std::uint32_t below_q = Isa::signs(candidates - std::uint16_t{kQ}) & lanes;
    const std::uint8_t* orders[kBlocks];
    std::uint8_t* to[kBlocks];
    PQBATCH_UNROLL
    for (std::size_t b = 0; b < kBlocks; ++b) {
      const std::size_t set = below_q >> (8 * b) & 0xFFU;
      orders[b] = kCompaction.order[set];
      to[b] = end;
      end += kCompaction.bytes[set];
    }
    Isa::store_blocks(to, Isa::select_bytes(candidates, Isa::load_blocks(orders)));
    return end;
  }
};

}  // namespace pqbatch::mlkem
