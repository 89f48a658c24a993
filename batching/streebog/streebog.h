// Streebog-256 and Streebog-512 (GOST R 34.11-2012, RFC 6986) of several messages of one length.
// Constant time: no branch or address depends on the contents of a message.
//
// Messages and digests are little-endian, as in nettle: the reverse of how the standard prints
// them.
#pragma once

#include "batching/base/rows.h"
#include "batching/base/wipe.h"
#include "batching/streebog/chain.h"

namespace pqbatch::streebog {

namespace detail {

// sum += addend mod 2^512.
PQBATCH_INLINE void add(Words& sum, const Words& addend) {
  std::uint64_t carry = 0;
  PQBATCH_UNROLL
  for (std::size_t i = 0; i < kWords; ++i) {
    const std::uint64_t partial = sum.word[i] + addend.word[i];
    sum.word[i] = partial + carry;
    carry = std::uint64_t{partial < addend.word[i]} + std::uint64_t{sum.word[i] < partial};
  }
}

// RFC 6986 section 9, for as many lanes as one chain has.
template <class Isa, std::size_t Lanes>
PQBATCH_NOINLINE void hash_group(const std::uint8_t* const* in, std::size_t length,
                                 std::uint8_t* const* out, std::size_t digest_bytes) {
  Chain<Isa, Lanes> chain;
  chain.start(digest_bytes == kBlockBytes ? 1 : 0);
  Words blocks[Lanes];
  Words sums[Lanes] = {};

  // The last block is padded, even if the message leaves it empty.
  for (std::size_t done = 0; done <= length; done += kBlockBytes) {
    const std::size_t left = length - done;
    PQBATCH_NO_UNROLL
    for (std::size_t lane = 0; lane < Lanes; ++lane) {
      if (left >= kBlockBytes) {
        blocks[lane] = load<Words>(in[lane] + done);
      } else {
        blocks[lane] = {};
        blocks[lane].word[left / 8] = std::uint64_t{1} << left % 8 * 8;
        if (left != 0) {
          std::memcpy(&blocks[lane], in[lane] + done, left);
        }
      }
      add(sums[lane], blocks[lane]);
    }
    chain.compress(blocks, 8 * std::uint64_t{done}, done == 0);
  }
  for (Words& block : blocks) {
    block = {{8 * std::uint64_t{length}}};  // no object in memory has 2^64 bits
  }
  chain.compress(blocks, 0, false);
  chain.compress(sums, 0, false);

  chain.read(blocks);
  for (std::size_t lane = 0; lane < Lanes; ++lane) {
    std::memcpy(out[lane], blocks[lane].word + kWords - digest_bytes / 8, digest_bytes);
  }
  wipe(chain);
  wipe(blocks);
  wipe(sums);
}

}  // namespace detail

// Hashes `length` bytes of each lane to digest_bytes, which is 32 or 64. Touches exactly the bytes
// named. Spare lanes may repeat an item, as by spread(). A digest must not overlap a message.
template <class Isa, std::size_t Lanes>
void hash(const LanePointers<const std::uint8_t, Lanes>& in, std::size_t length,
          const LanePointers<std::uint8_t, Lanes>& out, std::size_t digest_bytes) {
  constexpr std::size_t kWidest = Isa::kVectorBytes / 8;
  constexpr std::size_t kGroup = Lanes < kWidest ? Lanes : kWidest;
  static_assert(Lanes % kGroup == 0);
  for (std::size_t first = 0; first < Lanes; first += kGroup) {
    detail::hash_group<Isa, kGroup>(in.lane + first, length, out.lane + first, digest_bytes);
  }
}

}  // namespace pqbatch::streebog
