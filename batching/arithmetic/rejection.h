// Rejection sampling of numbers of up to 12 bits.
//
// `keep_vartime` reads blocks of a sponge's output as candidates, writes those below a limit as
// 16-bit numbers, and returns how many they are. It may write kRejectionSlack more after them, and
// read up to 32 bytes past its input. Its time depends on which candidates it keeps, and not on
// their values.
#pragma once

#include "batching/arithmetic/poly.h"
#include "batching/base/declassify.h"

namespace pqbatch {

constexpr std::size_t kRejectionSlack = 16;

// The Stream of a sampler.
template <unsigned Width, unsigned Limit, std::size_t BlockBytes, bool IsSecret>
struct Candidates {
  static constexpr unsigned kWidth = Width;
  static constexpr unsigned kLimit = Limit;
  static constexpr std::size_t kInBlock = 8 * BlockBytes / Width;
  static_assert(Width % 4 == 0 && Width <= 12 && kInBlock % 16 == 0);

  // Candidates are independent, so which were dropped says nothing of those that were kept.
  template <class T>
  static PQBATCH_INLINE T made_public(T verdicts) {
    if constexpr (IsSecret) {
      declassify(&verdicts, sizeof verdicts);
    }
    return verdicts;
  }
};

template <class Isa, class Stream>
struct ScalarRejection {
  static PQBATCH_NOINLINE std::size_t keep_vartime(const std::uint8_t* bytes, std::size_t blocks,
                                                   std::uint8_t* out) {
    constexpr unsigned kMask = (1U << Stream::kWidth) - 1;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < blocks * Stream::kInBlock; i += 2, bytes += Stream::kWidth / 4) {
      const auto both = load<std::uint32_t>(bytes);
      for (const std::uint32_t d : {both & kMask, both >> Stream::kWidth & kMask}) {
        store(out + 2 * kept, static_cast<std::uint16_t>(d));
        kept += Stream::made_public(std::size_t{d < Stream::kLimit});
      }
    }
    return kept;
  }
};

// For each set of eight 16-bit lanes: the shuffle that moves them to the front, and how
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

// Each 16 bytes of a register take an octet of candidates.
template <class Isa, class Stream>
class SimdRejection {
 public:
  static PQBATCH_NOINLINE std::size_t keep_vartime(const std::uint8_t* bytes, std::size_t blocks,
                                                   std::uint8_t* out) {
    static constexpr Spreading kSpreading = spreading();
    const V order = load<V>(opaque(kSpreading).order);
    const V lift = load<V>(opaque(kSpreading).lift);
    std::uint8_t* end = out;
    PQBATCH_NO_UNROLL
    for (std::size_t block = 0; block < blocks; ++block) {
      // A whole block is judged first. A core that keeps loads behind earlier stores until it knows
      // their addresses, as under the mitigation of Spectre v4, then waits once and not each time.
      V candidates[kVectors];
      unsigned kept[kVectors];
      PQBATCH_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v, bytes += kOctets * Stream::kWidth) {
        candidates[v] = read(bytes, order, lift);
        kept[v] = Stream::made_public(Isa::signs(candidates[v] - std::uint16_t{Stream::kLimit}));
      }
      PQBATCH_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        end = compact(candidates[v], kept[v], end);
      }
    }
    return static_cast<std::size_t>(end - out) / 2;
  }

 private:
  using V = typename Poly<Isa>::V;
  static constexpr std::size_t kLanes = Poly<Isa>::kLanes;
  static constexpr std::size_t kOctets = kLanes / 8;
  static constexpr std::size_t kVectors = Stream::kInBlock / kLanes;

  // A lane takes the two bytes that hold its candidate, and `lift` moves that to their top.
  struct alignas(V) Spreading {
    std::uint8_t order[sizeof(V)];
    std::uint16_t lift[kLanes];
  };

  static constexpr Spreading spreading() {
    Spreading moves{};
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      moves.order[2 * lane] = lane % 8 * Stream::kWidth / 8;
      moves.order[2 * lane + 1] = moves.order[2 * lane] + 1;
      moves.lift[lane] = 1U << (16 - Stream::kWidth - lane * Stream::kWidth % 8);
    }
    return moves;
  }

  static PQBATCH_INLINE std::uint8_t* compact(V candidates, unsigned kept, std::uint8_t* end) {
    static_assert(kOctets <= 2);
    const std::uint8_t* orders[kOctets];
    PQBATCH_UNROLL
    for (std::size_t b = 0; b < kOctets; ++b) {
      orders[b] = kCompaction.order[kept >> 8 * b & 0xFFU];
    }
    Isa::store_blocks(end, bytes_of(kept & 0xFFU),
                      Isa::select_bytes(candidates, Isa::load_blocks(orders)));
    return end + bytes_of(kept);
  }

  // NEON counts bits only in its vectors.
  static PQBATCH_INLINE std::size_t bytes_of(unsigned kept) {
    return Isa::kHasNeon ? kCompaction.bytes[kept] : 2 * __builtin_popcount(kept);
  }

  static PQBATCH_INLINE V read(const std::uint8_t* bytes, V order, V lift) {
    const std::uint8_t* from[kOctets];
    PQBATCH_UNROLL
    for (std::size_t b = 0; b < kOctets; ++b) {
      from[b] = bytes + b * Stream::kWidth;
    }
    return Isa::select_bytes(Isa::load_blocks(from), order) * lift >> (16 - Stream::kWidth);
  }
};

// For a tag that states kCompressesLanes.
template <class Isa, class Stream>
class CompressingRejection {
 public:
  static PQBATCH_NOINLINE std::size_t keep_vartime(const std::uint8_t* bytes, std::size_t blocks,
                                                   std::uint8_t* out) {
    constexpr V kFirstBits = first_bits(std::make_index_sequence<kLanes>{});
    std::uint8_t* end = out;
    for (std::size_t block = 0; block < blocks; ++block) {
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Stream::kInBlock / kLanes;
           ++i, bytes += kLanes * Stream::kWidth / 8) {
        const auto halves = Isa::template repeat<32>(bytes);
        const V windows = V(shuffle<std::uint16_t, Window>(halves, halves));
        const V candidates = windows >> kFirstBits % 16 & ((1U << Stream::kWidth) - 1);
        const auto kept = Stream::made_public(Isa::lanes_below(candidates, V{} + Stream::kLimit));
        Isa::store_lanes(end, candidates, kept);
        end += 2 * std::size_t(__builtin_popcountll(kept));
      }
    }
    return static_cast<std::size_t>(end - out) / 2;
  }

 private:
  using V = typename Isa::U32;
  static constexpr std::size_t kLanes = sizeof(V) / 4;

  // Lane i takes the 16 bits in which candidate i begins, and the next 16.
  struct Window {
    static constexpr std::size_t source(std::size_t half, std::size_t /*halves*/) {
      return half / 2 * Stream::kWidth / 16 + half % 2;
    }
  };

  template <std::size_t... Lane>
  static constexpr V first_bits(std::index_sequence<Lane...> /*lanes*/) {
    return V{(Lane * Stream::kWidth)...};
  }
};

}  // namespace pqbatch
