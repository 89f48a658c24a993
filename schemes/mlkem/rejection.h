// The loop of SampleNTT (FIPS 203, Algorithm 7). Variable time: its input must be public.
//
// `keep_below_q_vartime` reads up to kMostBlocks blocks of SHAKE128 as 12-bit numbers, writes those
// below q as 16-bit ones, and returns how many they are. It may write kRejectionSlack more after
// them, and read up to 32 bytes past its input.
#pragma once

#include "schemes/mlkem/params.h"

namespace pqbatch::mlkem {

constexpr std::size_t kBlockCandidates = 168 * 8 / kCoeffBits;
constexpr std::size_t kMostBlocks = 3;  // which are enough for 99.2% of polynomials
constexpr std::size_t kRejectionSlack = 16;

template <class Isa>
struct ScalarRejection {
  static PQBATCH_NOINLINE std::size_t keep_below_q_vartime(const std::uint8_t* bytes,
                                                           std::size_t blocks, std::uint8_t* out) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < blocks * kBlockCandidates; i += 2, bytes += 3) {
      const auto both = load<std::uint32_t>(bytes);
      for (const std::uint32_t d : {both & 0xFFFU, both >> kCoeffBits & 0xFFFU}) {
        store(out + 2 * kept, static_cast<std::uint16_t>(d));
        kept += d < kQ ? 1 : 0;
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

// Each 16 bytes of a register take an octet of candidates, from 12 bytes.
template <class Isa>
class SimdRejection {
 public:
  static PQBATCH_NOINLINE std::size_t keep_below_q_vartime(const std::uint8_t* bytes,
                                                           std::size_t blocks, std::uint8_t* out) {
    static constexpr Spreading kSpreading = spreading();
    const V order = load<V>(opaque(kSpreading).order);
    const V lift = load<V>(opaque(kSpreading).lift);
    V candidates[(kMostBlocks * kBlockCandidates + kLanes - 1) / kLanes];
    decltype(Isa::signs(V{})) below_q[sizeof candidates / sizeof(V)];
    for (std::size_t v = 0; v * kLanes < blocks * kBlockCandidates; ++v) {
      candidates[v] = read(bytes + v * kOctets * kCoeffBits, order, lift);
      below_q[v] = Isa::signs(candidates[v] - std::uint16_t{kQ});
    }

    // Apart from that loop, this one needs no moves between the parts of a register.
    const auto* octet = reinterpret_cast<const std::uint8_t*>(candidates);
    const auto* kept = reinterpret_cast<const std::uint8_t*>(below_q);
    std::uint8_t* end = out;
    PQBATCH_NO_UNROLL
    for (std::size_t block = 0; block < blocks; ++block) {
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < kBlockCandidates / 8; ++i, octet += sizeof(Octet)) {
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
      moves.order[2 * lane] = lane % 8 * kCoeffBits / 8;
      moves.order[2 * lane + 1] = moves.order[2 * lane] + 1;
      moves.lift[lane] = lane % 2 == 0 ? 16 : 1;
    }
    return moves;
  }

  static PQBATCH_INLINE V read(const std::uint8_t* bytes, V order, V lift) {
    const std::uint8_t* from[kOctets];
    PQBATCH_UNROLL
    for (std::size_t b = 0; b < kOctets; ++b) {
      from[b] = bytes + b * kCoeffBits;
    }
    return Isa::select_bytes(Isa::load_blocks(from), order) * lift >> (16 - kCoeffBits);
  }
};

// For a tag that states kCompressesLanes.
template <class Isa>
class CompressingRejection {
 public:
  static PQBATCH_NOINLINE std::size_t keep_below_q_vartime(const std::uint8_t* bytes,
                                                           std::size_t blocks, std::uint8_t* out) {
    constexpr V kFirstBits = first_bits(std::make_index_sequence<kLanes>{});
    std::uint8_t* end = out;
    for (std::size_t block = 0; block < blocks; ++block) {
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < kBlockCandidates / kLanes;
           ++i, bytes += kLanes * kCoeffBits / 8) {
        const auto halves = Isa::template repeat<32>(bytes);
        const V windows = V(shuffle<std::uint16_t, Window>(halves, halves));
        const V candidates = windows >> kFirstBits % 16 & ((1U << kCoeffBits) - 1);
        end += 2 * Isa::store_those_below(end, candidates, V{} + kQ);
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
      return half / 2 * kCoeffBits / 16 + half % 2;
    }
  };

  template <std::size_t... Lane>
  static constexpr V first_bits(std::index_sequence<Lane...> /*lanes*/) {
    return V{(Lane * kCoeffBits)...};
  }
};

}  // namespace pqbatch::mlkem
