// SHA-256 on x86's SHA extensions, in interleaved streams.
#pragma once

#include <immintrin.h>

#include "batching/base/vector.h"
#include "batching/sha2/round.h"

namespace pqbatch::sha2 {

// The instructions want four words of one hash in a register, so lanes are transposed into streams.
// Each round waits for the last, and it takes several streams to keep the unit busy.
template <class Isa>
struct X86Compressor {
  using Quad = Vector<std::uint32_t, 4>;

  // One hash. The state's words are named from the highest lane down.
  struct Stream {
    Quad abef;
    Quad cdgh;
    Quad w[4];
  };

  // Compresses each stream's `w` into its state, and overwrites `w`.
  template <std::size_t Streams>
  static PQBATCH_INLINE void compress_streams(Stream (&streams)[Streams]) {
    Quad before[Streams][2];
    PQBATCH_UNROLL
    for (std::size_t s = 0; s < Streams; ++s) {
      before[s][0] = streams[s].abef;
      before[s][1] = streams[s].cdgh;
    }
    all_rounds(streams, std::make_index_sequence<Sha256::kRounds / 4>{});
    PQBATCH_UNROLL
    for (std::size_t s = 0; s < Streams; ++s) {
      streams[s].abef += before[s][0];
      streams[s].cdgh += before[s][1];
    }
  }

  static PQBATCH_INLINE void compress(std::uint32_t* state, const std::uint32_t* block) {
    Stream one[1] = {{Quad{state[5], state[4], state[1], state[0]},
                      Quad{state[7], state[6], state[3], state[2]},
                      {load<Quad>(block), load<Quad>(block + 4), load<Quad>(block + 8),
                       load<Quad>(block + 12)}}};
    compress_streams(one);
    const Quad abef = one[0].abef;
    const Quad cdgh = one[0].cdgh;
    store(state, Quad{abef[3], abef[2], cdgh[3], cdgh[2]});
    store(state + 4, Quad{abef[1], abef[0], cdgh[1], cdgh[0]});
  }

  static PQBATCH_INLINE void compress(Quad* state, const Quad* block) {
    Quad rows[6][4] = {
        {state[5], state[4], state[1], state[0]},   {state[7], state[6], state[3], state[2]},
        {block[0], block[1], block[2], block[3]},   {block[4], block[5], block[6], block[7]},
        {block[8], block[9], block[10], block[11]}, {block[12], block[13], block[14], block[15]}};
    PQBATCH_UNROLL
    for (auto& square : rows) {
      transpose<std::uint32_t>(square);
    }
    Stream streams[4];
    PQBATCH_UNROLL
    for (std::size_t s = 0; s < 4; ++s) {
      streams[s] = {rows[0][s], rows[1][s], {rows[2][s], rows[3][s], rows[4][s], rows[5][s]}};
    }
    compress_streams(streams);
    Quad feba[4] = {streams[0].abef, streams[1].abef, streams[2].abef, streams[3].abef};
    Quad hgdc[4] = {streams[0].cdgh, streams[1].cdgh, streams[2].cdgh, streams[3].cdgh};
    transpose<std::uint32_t>(feba);
    transpose<std::uint32_t>(hgdc);
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < 2; ++i) {
      state[i] = feba[3 - i];
      state[2 + i] = hgdc[3 - i];
      state[4 + i] = feba[1 - i];
      state[6 + i] = hgdc[1 - i];
    }
  }

 private:
  // Rounds 4Q to 4Q + 3.
  template <std::size_t Q>
  static PQBATCH_INLINE void four_rounds(Stream& stream) {
    Quad* const w = stream.w;
    if constexpr (Q >= 4) {
      const auto last = __m128i(w[(Q - 1) % 4]);
      const Quad sum = Quad(_mm_sha256msg1_epu32(__m128i(w[Q % 4]), __m128i(w[(Q - 3) % 4]))) +
                       Quad(_mm_alignr_epi8(last, __m128i(w[(Q - 2) % 4]), 4));
      w[Q % 4] = Quad(_mm_sha256msg2_epu32(__m128i(sum), last));
    }
    const auto wk = __m128i(
        w[Q % 4] + Quad{kRoundConstant<Sha256, 4 * Q>, kRoundConstant<Sha256, 4 * Q + 1>,
                        kRoundConstant<Sha256, 4 * Q + 2>, kRoundConstant<Sha256, 4 * Q + 3>});
    // Two rounds turn abef into cdgh, so the registers swap roles and then swap back.
    stream.cdgh = Quad(_mm_sha256rnds2_epu32(__m128i(stream.cdgh), __m128i(stream.abef), wk));
    stream.abef = Quad(_mm_sha256rnds2_epu32(__m128i(stream.abef), __m128i(stream.cdgh),
                                             _mm_shuffle_epi32(wk, 0x0E)));
  }

  template <std::size_t Q, std::size_t Streams>
  static PQBATCH_INLINE void four_rounds(Stream (&streams)[Streams]) {
    PQBATCH_UNROLL
    for (Stream& stream : streams) {
      four_rounds<Q>(stream);
    }
  }

  template <std::size_t Streams, std::size_t... Q>
  static PQBATCH_INLINE void all_rounds(Stream (&streams)[Streams],
                                        std::index_sequence<Q...> /*quads*/) {
    (four_rounds<Q>(streams), ...);
  }
};

}  // namespace pqbatch::sha2
