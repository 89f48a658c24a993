// SHA-256 and SHA-512 on ARM's instructions for them, in interleaved streams.
#pragma once

#include "batching/isa/neon.h"
#include "batching/sha2/round.h"

namespace pqbatch::sha2 {

// A row is a register of consecutive words of one hash. For each Sha, `next_row` extends the
// schedule `w`, whose oldest row is the R-th, and `rounds` takes one round for each word of a row.
template <class Sha>
struct Armv8Steps;

#ifdef __ARM_FEATURE_SHA2
template <>
struct Armv8Steps<Sha256> {
  using Row = uint32x4_t;

  template <std::size_t R>
  static PQBATCH_INLINE Row next_row(const Row* w) {
    return vsha256su1q_u32(vsha256su0q_u32(w[R % 4], w[(R + 1) % 4]), w[(R + 2) % 4],
                           w[(R + 3) % 4]);
  }

  static PQBATCH_INLINE void rounds(Row* v, Row input) {
    const Row abcd = v[0];
    v[0] = vsha256hq_u32(abcd, v[1], input);
    v[1] = vsha256h2q_u32(v[1], abcd, input);
  }
};
#endif

#ifdef __ARM_FEATURE_SHA512
template <>
struct Armv8Steps<Sha512> {
  using Row = uint64x2_t;

  template <std::size_t R>
  static PQBATCH_INLINE Row next_row(const Row* w) {
    return vsha512su1q_u64(vsha512su0q_u64(w[R % 8], w[(R + 1) % 8]), w[(R + 7) % 8],
                           straddle(w[(R + 4) % 8], w[(R + 5) % 8]));
  }

  // SHA512H gives T1 of both rounds, the first in the upper lane, and SHA512H2 adds T2.
  static PQBATCH_INLINE void rounds(Row* v, Row input) {
    const Row ab = v[0], cd = v[1], ef = v[2], gh = v[3];
    const Row t1 = vsha512hq_u64(gh + straddle(input, input), straddle(ef, gh), straddle(cd, ef));
    v[3] = ef;
    v[2] = cd + t1;
    v[1] = ab;
    v[0] = vsha512h2q_u64(t1, cd, ab);
  }

 private:
  static PQBATCH_INLINE Row straddle(Row first, Row second) { return vextq_u64(first, second, 1); }
};
#endif

// The instructions want rows, so lanes are transposed into streams. Each step waits for the last,
// and it takes several streams to keep the unit busy. Those of a full register take 24 of the 32.
template <class Sha>
class Armv8Compressor {
  using Scalar = typename Sha::Scalar;
  using Word = Register<Scalar, Neon>;
  using Steps = Armv8Steps<Sha>;
  using Row = typename Steps::Row;
  static constexpr std::size_t kLanes = sizeof(Row) / sizeof(Scalar);
  static constexpr std::size_t kStateRows = kStateWords / kLanes;
  static constexpr std::size_t kBlockRows = kBlockWords / kLanes;
  using AllRows = std::make_index_sequence<Sha::kRounds / kLanes>;

 public:
  static PQBATCH_INLINE void compress(Scalar* state, const Scalar* block) {
    Row v[1][kStateRows];
    Row w[1][kBlockRows];
    PQBATCH_UNROLL
    for (std::size_t r = 0; r < kBlockRows; ++r) {
      w[0][r] = load<Row>(block + r * kLanes);
    }
    PQBATCH_UNROLL
    for (std::size_t r = 0; r < kStateRows; ++r) {
      v[0][r] = load<Row>(state + r * kLanes);
    }
    all_rounds(v, w, AllRows{});
    PQBATCH_UNROLL
    for (std::size_t r = 0; r < kStateRows; ++r) {
      store(state + r * kLanes, load<Row>(state + r * kLanes) + v[0][r]);
    }
  }

  static PQBATCH_INLINE void compress(Word* state, const Word* block) {
    Row v[kLanes][kStateRows];
    Row w[kLanes][kBlockRows];
    to_streams(state, v);
    to_streams(block, w);
    all_rounds(v, w, AllRows{});
    PQBATCH_UNROLL
    for (std::size_t r = 0; r < kStateRows; ++r) {
      Word square[kLanes];
      PQBATCH_UNROLL
      for (std::size_t s = 0; s < kLanes; ++s) {
        square[s] = Word(v[s][r]);
      }
      transpose<Scalar>(square);
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < kLanes; ++i) {
        state[r * kLanes + i] += square[i];
      }
    }
  }

 private:
  template <std::size_t Rows>
  static PQBATCH_INLINE void to_streams(const Word* words, Row (&streams)[kLanes][Rows]) {
    PQBATCH_UNROLL
    for (std::size_t r = 0; r < Rows; ++r) {
      Word square[kLanes];
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < kLanes; ++i) {
        square[i] = words[r * kLanes + i];
      }
      transpose<Scalar>(square);
      PQBATCH_UNROLL
      for (std::size_t s = 0; s < kLanes; ++s) {
        streams[s][r] = Row(square[s]);
      }
    }
  }

  template <std::size_t... T>
  static PQBATCH_INLINE const Scalar* constants(std::index_sequence<T...> /*rounds*/) {
    alignas(Row) static constexpr Scalar kTable[] = {kRoundConstant<Sha, T>...};
    return kTable;
  }

  template <std::size_t R, std::size_t Streams>
  static PQBATCH_INLINE void row_of_rounds(Row (&v)[Streams][kStateRows],
                                           Row (&w)[Streams][kBlockRows], const Scalar* table) {
    const Row constant = load<Row>(table + R * kLanes);
    PQBATCH_UNROLL
    for (std::size_t s = 0; s < Streams; ++s) {
      if constexpr (R >= kBlockRows) {
        w[s][R % kBlockRows] = Steps::template next_row<R>(w[s]);
      }
      Steps::rounds(v[s], w[s][R % kBlockRows] + constant);
    }
  }

  // The first row sees its constants, so that it can be hoisted from a loop. For the others the
  // table's address is hidden afresh, or they would all be copied to the stack ahead of that loop.
  template <std::size_t Streams, std::size_t... R>
  static PQBATCH_INLINE void all_rounds(Row (&v)[Streams][kStateRows],
                                        Row (&w)[Streams][kBlockRows],
                                        std::index_sequence<R...> /*rows*/) {
    const Scalar* const table = constants(std::make_index_sequence<Sha::kRounds>{});
    const Scalar* hidden = table;
    __asm__ volatile("" : "+r"(hidden));
    (row_of_rounds<R>(v, w, R == 0 ? table : hidden), ...);
  }
};

}  // namespace pqbatch::sha2
