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

// The Stream of a sampler, which is given up to MostBlocks blocks at once.
template <unsigned Width, unsigned Limit, std::size_t BlockBytes, std::size_t MostBlocks,
          bool IsSecret>
struct Candidates {
  static constexpr unsigned kWidth = Width;
  static constexpr unsigned kLimit = Limit;
  static constexpr std::size_t kInBlock = 8 * BlockBytes / Width;
  static constexpr std::size_t kMostBlocks = MostBlocks;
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
    V candidates[(Stream::kMostBlocks * Stream::kInBlock + kLanes - 1) / kLanes];
    decltype(Isa::signs(V{})) below[sizeof candidates / sizeof(V)];
    for (std::size_t v = 0; v * kLanes < blocks * Stream::kInBlock; ++v) {
      candidates[v] = read(bytes + v * kOctets * Stream::kWidth, order, lift);
      below[v] = Stream::made_public(Isa::signs(candidates[v] - std::uint16_t{Stream::kLimit}));
    }

    // Apart from that loop, this one needs no moves between the parts of a register.
    const auto* octet = reinterpret_cast<const std::uint8_t*>(candidates);
    const auto* kept = reinterpret_cast<const std::uint8_t*>(below);
    std::uint8_t* end = out;
    PQBATCH_NO_UNROLL
    for (std::size_t block = 0; block < blocks; ++block) {
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Stream::kInBlock / 8; ++i, octet += sizeof(Octet)) {
        const std::size_t set = *kept++;
        store(end, Isa::select_bytes(load<Octet>(octet), load<Octet>(kCompaction.order[set])));
        end += kCompaction.bytes[set];
      }
    }
    return static_cast<std::size_t>(end - out) / 2;
  }

 private:
  using V = typename Poly<Isa>::V;
  using Octet = Vector<std::uint16_t, 8>;
  static constexpr std::size_t kLanes = Poly<Isa>::kLanes;
  static constexpr std::size_t kOctets = kLanes / 8;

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
        end += 2 * __builtin_popcount(kept);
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
