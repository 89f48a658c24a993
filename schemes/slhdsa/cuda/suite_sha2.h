// The SHA2 sets in device code: the Core of hash_sha2.h, byte order, and the two message hashes.
#pragma once

#include "batching/gpu/hashes.h"
#include "schemes/common/message.h"
#include "schemes/slhdsa/hash_sha2.h"

namespace pqbatch::slhdsa::cuda {

template <std::size_t N>
class Sha2Suite {
 public:
  using Hash = Sha2Hash<N>;
  using Scalar = std::uint32_t;
  using Node = typename Hash::template Node<Scalar>;
  using Seed = typename Hash::template Seed<Scalar>;

  struct Core {
    static PQBATCH_DEVICE_CALL void compress(Scalar* state, const Scalar* block) {
      if constexpr (Hash::kWide) {
        std::uint64_t wide_state[sha2::kStateWords];
        std::uint64_t wide_block[sha2::kBlockWords];
        join<sha2::kStateWords>(state, wide_state);
        join<sha2::kBlockWords>(block, wide_block);
        sha2::compress<sha2::Sha512>(wide_state, wide_block);
        split(wide_state, state);
      } else {
        gpu::ThreadCore::sha256(state, block);
      }
    }
  };

  // A node as it lies in a signature, or back.
  static PQBATCH_DEVICE Node in_byte_order(Node node) {
    PQBATCH_UNROLL
    for (Scalar& word : node.word) {
      word = gpu::swap_bytes(word);
    }
    return node;
  }

  static PQBATCH_DEVICE Seed load_seed(const Node& pk_seed) {
    Scalar block[Hash::kBlockWords] = {};
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < Hash::kNodeWords; ++i) {
      block[i] = pk_seed.word[i];
    }
    Seed seed;
    if constexpr (Hash::kWide) {
      sha2::initialize<sha2::Sha256>(seed.word);
      gpu::ThreadCore::sha256(seed.word, block);
    }
    initialize(seed.word + Hash::kTStateAt);
    Core::compress(seed.word + Hash::kTStateAt, block);
    return seed;
  }

  // PRF_msg: HMAC keyed with SK.prf, cut to N bytes.
  static PQBATCH_DEVICE void prf_msg(const std::uint8_t* sk_prf, const std::uint8_t* opt_rand,
                                     Bytes message, std::uint8_t* r) {
    std::uint8_t inner[kDigestBytes];
    Hasher().absorb_key(sk_prf, 0x36).absorb({opt_rand, N}).absorb(message).finish(inner);
    Hasher().absorb_key(sk_prf, 0x5C).absorb({inner, kDigestBytes}).finish(r, N);
  }

  // H_msg: MGF1 of R, PK.seed and the hash of R, the public key and the message.
  static PQBATCH_DEVICE void h_msg(const std::uint8_t* r, const std::uint8_t* pk, Bytes message,
                                   std::uint8_t* digest, std::size_t m) {
    std::uint8_t tail[kDigestBytes + 4] = {};  // ends in the counter, which stays below 256
    Hasher().absorb({r, N}).absorb({pk, 2 * N}).absorb(message).finish(tail);
    for (std::size_t done = 0; done < m; done += kDigestBytes, ++tail[sizeof tail - 1]) {
      const std::size_t length = m - done < kDigestBytes ? m - done : kDigestBytes;
      Hasher()
          .absorb({r, N})
          .absorb({pk, N})
          .absorb({tail, sizeof tail})
          .finish(digest + done, length);
    }
  }

 private:
  static constexpr std::size_t kDigestBytes = 4 * Hash::kStateWords;
  static constexpr std::size_t kBlockBytes = 4 * Hash::kBlockWords;

  template <std::size_t Size>
  static PQBATCH_DEVICE void join(const Scalar* halves, std::uint64_t* words) {
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < Size; ++i) {
      words[i] = (std::uint64_t{halves[2 * i]} << 32U) | halves[2 * i + 1];
    }
  }

  static PQBATCH_DEVICE void split(const std::uint64_t* state, Scalar* halves) {
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < sha2::kStateWords; ++i) {
      halves[2 * i] = static_cast<Scalar>(state[i] >> 32U);
      halves[2 * i + 1] = static_cast<Scalar>(state[i]);
    }
  }

  static PQBATCH_DEVICE void initialize(Scalar* state) {
    if constexpr (Hash::kWide) {
      std::uint64_t wide_state[sha2::kStateWords];
      sha2::initialize<sha2::Sha512>(wide_state);
      split(wide_state, state);
    } else {
      sha2::initialize<sha2::Sha256>(state);
    }
  }

  // The hash of H and T, on bytes at any address.
  class Hasher {
   public:
    PQBATCH_DEVICE Hasher() { initialize(state_); }

    // HMAC's first block.
    PQBATCH_DEVICE Hasher& absorb_key(const std::uint8_t* key, std::uint8_t pad) {
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Hash::kBlockWords; ++i) {
        block_[i] = pad * 0x01010101U;
      }
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < N; ++i) {
        block_[i / 4] ^= Scalar{key[i]} << shift_of(i);
      }
      length_ = kBlockBytes;
      flush();
      return *this;
    }

    PQBATCH_DEVICE_CALL Hasher& absorb(Bytes bytes) {
      std::size_t used = length_ % kBlockBytes;
      length_ += bytes.size;
      for (std::size_t i = 0; i < bytes.size; ++i) {
        block_[used / 4] |= Scalar{bytes.data[i]} << shift_of(used);
        if (++used == kBlockBytes) {
          flush();
          used = 0;
        }
      }
      return *this;
    }

    PQBATCH_DEVICE_CALL void finish(std::uint8_t* out, std::size_t size = kDigestBytes) {
      const std::size_t used = length_ % kBlockBytes;
      block_[used / 4] |= Scalar{0x80} << shift_of(used);
      if (used >= kBlockBytes - kBlockBytes / 8) {  // the length takes an eighth of a block
        flush();
      }
      block_[Hash::kBlockWords - 2] = static_cast<Scalar>(length_ >> 29U);
      block_[Hash::kBlockWords - 1] = static_cast<Scalar>(length_ << 3U);
      Core::compress(state_, block_);
      for (std::size_t i = 0; i < size; ++i) {
        out[i] = static_cast<std::uint8_t>(state_[i / 4] >> shift_of(i));
      }
    }

   private:
    static PQBATCH_DEVICE unsigned shift_of(std::size_t byte) { return 24 - 8 * (byte % 4); }

    PQBATCH_DEVICE void flush() {
      Core::compress(state_, block_);
      PQBATCH_UNROLL
      for (Scalar& word : block_) {
        word = 0;
      }
    }

    Scalar state_[Hash::kStateWords];
    Scalar block_[Hash::kBlockWords] = {};  // zero beyond the bytes absorbed
    std::uint64_t length_ = 0;
  };
};

}  // namespace pqbatch::slhdsa::cuda
