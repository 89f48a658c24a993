// The SHA2 sets on a CPU: the Core of hash_sha2.h, byte order, and the two message hashes.
#pragma once

#include "batching/sha2/sha2.h"
#include "schemes/common/message.h"
#include "schemes/slhdsa/hash_sha2.h"
#include "schemes/slhdsa/lanes.h"

namespace pqbatch::slhdsa {

template <class Isa, std::size_t N, std::size_t LaneCount>
struct Sha2Suite {
  using Hash = Sha2Hash<N>;
  static constexpr std::size_t kLanes = LaneCount;

 private:
  static constexpr std::size_t kShaLanes = Hash::kWide ? (kLanes + 1) / 2 : kLanes;  // of H and T
  using Scalar = std::uint32_t;
  using Word = Vector<Scalar, kLanes>;
  using Node = typename Hash::template Node<Scalar>;
  using Seed = typename Hash::template Seed<Scalar>;
  using Sha = std::conditional_t<Hash::kWide, sha2::Sha512, sha2::Sha256>;
  using Hasher = sha2::Hasher<Isa, Sha>;

 public:
  struct Core {
    std::size_t active;  // lanes from this one on may be skipped

    static PQBATCH_INLINE void sha256(Word* state, const Word* block) {
      sha2::Compressor<Isa, sha2::Sha256>::compress(state, block);
    }

    void compress(Word* state, const Word* block) const {
      constexpr std::size_t kNarrow = narrow_lanes<Isa>(kShaLanes);
      if (active <= kNarrow) {
        compress_lanes<kNarrow>(state, block);
      } else if constexpr (Hash::kWide) {
        compress_lanes<kShaLanes>(state, block);
        if constexpr (kLanes > kShaLanes) {
          if (active > kShaLanes) {
            compress_lanes<kShaLanes, kShaLanes>(state, block);
          }
        }
      } else {
        sha2::compress_block<Isa, Sha>(state, block);
      }
    }
  };

  static PQBATCH_INLINE Node load_node(const std::uint8_t* bytes) {
    Node node;
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < Hash::kNodeWords; ++i) {
      node.word[i] = load_big_endian<Scalar>(bytes + 4 * i);
    }
    return node;
  }

  static PQBATCH_INLINE void store_node(std::uint8_t* bytes, const Node& node) {
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < Hash::kNodeWords; ++i) {
      store_big_endian(bytes + 4 * i, node.word[i]);
    }
  }

  static Seed load_seed(const std::uint8_t* pk_seed) {
    Seed seed;
    absorb_seed<sha2::Sha256>(pk_seed, seed.word);
    if constexpr (Hash::kWide) {
      std::uint64_t state[sha2::kStateWords];
      absorb_seed<sha2::Sha512>(pk_seed, state);
      for (std::size_t i = 0; i < sha2::kStateWords; ++i) {
        seed.word[Hash::kTStateAt + 2 * i] = state[i] >> 32U;
        seed.word[Hash::kTStateAt + 2 * i + 1] = static_cast<Scalar>(state[i]);
      }
    }
    return seed;
  }

  // PRF_msg: HMAC keyed with SK.prf, cut to N bytes.
  static void prf_msg(const std::uint8_t* sk_prf, const std::uint8_t* opt_rand,
                      const Message& message, std::uint8_t* r) {
    std::uint8_t digest[Hasher::kDigestBytes];
    Hasher inner;
    absorb_key(inner, sk_prf, 0x36);
    inner.update(opt_rand, N);
    message.feed([&](const std::uint8_t* data, std::size_t size) { inner.update(data, size); });
    inner.finish(digest);
    Hasher outer;
    absorb_key(outer, sk_prf, 0x5C);
    outer.update(digest, sizeof digest);
    outer.finish(digest);
    std::memcpy(r, digest, N);
    wipe(digest);
  }

  // H_msg: MGF1 of R, PK.seed and the hash of R, the public key and the message.
  static void h_msg(const std::uint8_t* r, const std::uint8_t* pk, const Message& message,
                    std::uint8_t* digest, std::size_t m) {
    constexpr std::size_t kDigestBytes = Hasher::kDigestBytes;
    std::uint8_t input[2 * N + kDigestBytes + 4];
    std::memcpy(input, r, N);
    std::memcpy(input + N, pk, N);
    Hasher inner;
    inner.update(r, N);
    inner.update(pk, 2 * N);
    message.feed([&](const std::uint8_t* data, std::size_t size) { inner.update(data, size); });
    inner.finish(input + 2 * N);
    for (std::size_t done = 0; done < m; done += kDigestBytes) {
      store_big_endian(input + 2 * N + kDigestBytes, static_cast<Scalar>(done / kDigestBytes));
      std::uint8_t piece[kDigestBytes];
      Hasher mask;
      mask.update(input, sizeof input);
      mask.finish(piece);
      std::memcpy(digest + done, piece, m - done < kDigestBytes ? m - done : kDigestBytes);
    }
  }

 private:
  template <class AnySha>
  static void absorb_seed(const std::uint8_t* pk_seed, typename AnySha::Scalar* state) {
    using Any = typename AnySha::Scalar;
    Any block[sha2::kBlockWords] = {};
    for (std::size_t i = 0; i < N / sizeof(Any); ++i) {
      block[i] = load_big_endian<Any>(pk_seed + i * sizeof(Any));
    }
    sha2::initialize<AnySha>(state);
    sha2::compress_block<Isa, AnySha>(state, block);
  }

  static void absorb_key(Hasher& hasher, const std::uint8_t* key, std::uint8_t pad) {
    std::uint8_t block[Hasher::kBlockBytes];
    std::memset(block, pad, sizeof block);
    for (std::size_t i = 0; i < N; ++i) {
      block[i] ^= key[i];
    }
    hasher.update(block, sizeof block);
    wipe(block);
  }

  // Width lanes of Sha's own words, to and from lanes First and up of our 32-bit ones.
  // Shuffles join and part the halves of SHA-512's: gcc converts between widths piecemeal.
  template <std::size_t Width, std::size_t First>
  struct Slice {
    using Own = Vector<typename Sha::Scalar, Width>;
    using Halves = Vector<Scalar, 2 * Width>;  // as large as Own

    struct Joined {
      static constexpr std::size_t source(std::size_t i, std::size_t lanes) {
        return First + i / 2 + i % 2 * lanes;
      }
    };

    // The first vector, with the low or the high halves of the second in the slice's lanes.
    template <std::size_t High>
    struct Parted {
      static constexpr std::size_t source(std::size_t i, std::size_t lanes) {
        return i - First < Width ? lanes + 2 * (i - First) + High : i;
      }
    };

    static PQBATCH_INLINE Own read(const Word* words, std::size_t i) {
      if constexpr (!Hash::kWide) {
        return load<Own>(&words[i]);
      } else if constexpr (Width == 1) {
        return Own{load<Scalar>(&words[2 * i])} << 32U | load<Scalar>(&words[2 * i + 1]);
      } else {
        return bit_cast<Own>(
            shuffle<Scalar, Joined>(load<Halves>(&words[2 * i + 1]), load<Halves>(&words[2 * i])));
      }
    }

    static PQBATCH_INLINE void write(Word* words, std::size_t i, Own value) {
      if constexpr (!Hash::kWide) {
        store(&words[i], value);
      } else if constexpr (Width == 1) {
        store(&words[2 * i], static_cast<Scalar>(value >> 32U));
        store(&words[2 * i + 1], static_cast<Scalar>(value));
      } else {
        const auto halves = bit_cast<Halves>(value);
        Word* const high = &words[2 * i];
        Word* const low = &words[2 * i + 1];
        store(high, shuffle<Scalar, Parted<1>>(load<Halves>(high), halves));
        store(low, shuffle<Scalar, Parted<0>>(load<Halves>(low), halves));
      }
    }
  };

  template <std::size_t Width, std::size_t First = 0>
  static void compress_lanes(Word* state, const Word* block) {
    static_assert(First == 0 || (Hash::kWide && First == Width && Width > 1));
    using Part = Slice<Width, First>;
    typename Part::Own own_state[sha2::kStateWords];
    typename Part::Own own_block[sha2::kBlockWords];
    for (std::size_t i = 0; i < sha2::kStateWords; ++i) {
      own_state[i] = Part::read(state, i);
    }
    for (std::size_t i = 0; i < sha2::kBlockWords; ++i) {
      own_block[i] = Part::read(block, i);
    }
    sha2::compress_block<Isa, Sha>(own_state, own_block);
    for (std::size_t i = 0; i < sha2::kStateWords; ++i) {
      Part::write(state, i, own_state[i]);
    }
  }
};

}  // namespace pqbatch::slhdsa
