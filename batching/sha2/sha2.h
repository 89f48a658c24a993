// SHA-256 and SHA-512 on a CPU: compression in lanes, and the hash of one message.
#pragma once

#include "batching/base/big_endian.h"
#include "batching/base/vector.h"
#include "batching/base/wipe.h"
#include "batching/sha2/cpu_parts.h"
#if defined(__x86_64__)
#include "batching/sha2/shani.h"
#elif defined(__aarch64__)
#include "batching/sha2/armv8.h"
#include "batching/sha2/neon.h"
#endif

namespace pqbatch::sha2 {

// Each is defined only on the architecture that has its instructions.
template <class Isa>
struct X86Compressor;
template <class Sha>
class Armv8Compressor;
template <class Isa, class Word>
struct NeonParts;

// Compresses one block in each lane of Word, with the best that the instruction set has.
template <class Isa, class Sha>
struct Compressor {
  template <class Word>
  static PQBATCH_INLINE void compress(Word* state, const Word* block) {
    constexpr bool kIsSha256 = std::is_same_v<Sha, Sha256>;
    if constexpr (kIsSha256 && Isa::kHasX86Sha256) {
      X86Compressor<Isa>::compress(state, block);
    } else if constexpr (kIsSha256 ? Isa::kHasArmSha256 : Isa::kHasArmSha512) {
      Armv8Compressor<Sha>::compress(state, block);
    } else if constexpr (Isa::kHasNeon && !std::is_integral_v<Word>) {
      sha2::compress<Sha>(state, block, NeonParts<Isa, Word>(Sha{}));
    } else {
      sha2::compress<Sha>(state, block, CpuParts<Isa, Word>(Sha{}));
    }
  }
};

// The same out of line: one copy for all callers that know nothing about the block.
template <class Isa, class Sha, class Word>
PQBATCH_NOINLINE void compress_block(Word* state, const Word* block) {
  Compressor<Isa, Sha>::compress(state, block);
}

// Call update any number of times, then finish once. Time depends on the lengths alone.
template <class Isa, class Sha>
class Hasher {
 public:
  using Scalar = typename Sha::Scalar;
  static constexpr std::size_t kBlockBytes = kBlockWords * sizeof(Scalar);
  static constexpr std::size_t kDigestBytes = kStateWords * sizeof(Scalar);

  Hasher() { initialize<Sha>(state_); }
  Hasher(const Hasher&) = delete;
  Hasher& operator=(const Hasher&) = delete;
  ~Hasher() {
    wipe(state_);
    wipe(buffer_);
  }

  // `data` may be null if `length` is 0.
  void update(const std::uint8_t* data, std::size_t length) {
    while (length > 0) {
      const std::size_t held = length_ % kBlockBytes;
      const std::size_t size = length < kBlockBytes - held ? length : kBlockBytes - held;
      if (size == kBlockBytes) {
        absorb(data);
      } else {
        std::memcpy(buffer_ + held, data, size);
        if (held + size == kBlockBytes) {
          absorb(buffer_);
        }
      }
      data += size;
      length -= size;
      length_ += size;
    }
  }

  // Section 5.1: a one bit, zeros, and the length in two words, of which we fill 64 bits.
  void finish(std::uint8_t* digest) {
    const std::size_t held = length_ % kBlockBytes;
    std::memset(buffer_ + held, 0, kBlockBytes - held);
    buffer_[held] = 0x80;
    if (held >= kBlockBytes - 2 * sizeof(Scalar)) {
      absorb(buffer_);
      std::memset(buffer_, 0, kBlockBytes);
    }
    store_big_endian(buffer_ + kBlockBytes - 8, 8 * length_);
    absorb(buffer_);
    for (std::size_t i = 0; i < kStateWords; ++i) {
      store_big_endian(digest + i * sizeof(Scalar), state_[i]);
    }
  }

 private:
  void absorb(const std::uint8_t* bytes) {
    Scalar block[kBlockWords];
    for (std::size_t i = 0; i < kBlockWords; ++i) {
      block[i] = load_big_endian<Scalar>(bytes + i * sizeof(Scalar));
    }
    compress_block<Isa, Sha>(state_, block);
  }

  Scalar state_[kStateWords];
  std::uint8_t buffer_[kBlockBytes];
  std::uint64_t length_ = 0;  // in bytes
};

}  // namespace pqbatch::sha2
