// SHA-256 and SHA-512 on a CPU: compression in lanes, and the hash of one message.
#pragma once

#include "batching/base/big_endian.h"
#include "batching/base/vector.h"
#include "batching/base/wipe.h"
#include "batching/sha2/round.h"

namespace pqbatch::sha2 {

// The parts of a round (round.h) for a CPU.
template <class Isa, class Word>
class CpuParts : public PlainParts {
  static constexpr bool kIsVector = !std::is_integral_v<Word>;
  static constexpr bool kIsAvx512 = kIsVector && Isa::kVectorBytes == 64;

 public:
  // With AVX-512 the chain through e sets the pace, so all else is added first and the schedule
  // runs ahead: 4% on Zen 4. The first 16 rounds are left to be folded and hoisted.
  static constexpr std::size_t kLead = kIsAvx512 ? 4 : 0;

  template <std::size_t T>
  static PQBATCH_INLINE Word sum(Word x, Word y) {
    x += y;
    if constexpr (kIsAvx512 && T >= kBlockWords) {
      Isa::settle(x);
    }
    return x;
  }

  // The table's address is hidden afresh for each block. Otherwise gcc builds each constant in a
  // general register and broadcasts it, or copies them all to the stack ahead of a loop.
  template <class Sha>
  PQBATCH_INLINE explicit CpuParts(Sha /*which*/) {
    if constexpr (kIsVector) {
      table_ = table<Sha>(std::make_index_sequence<Sha::kRounds>{});
      __asm__ volatile("" : "+r"(table_));
    }
  }

  // Those of the first 16 rounds stay visible, to be folded into words that do not change.
  template <class Sha, std::size_t T>
  PQBATCH_INLINE auto constant() const {
    if constexpr (kIsVector && T >= kBlockWords) {
      return table_[T];
    } else {
      return kRoundConstant<Sha, T>;
    }
  }

  // Without AVX-512's three-input logic, one round's x ^ y saves the next one its y ^ z.
  static PQBATCH_INLINE Word majority(Word x, Word y, Word z) {
    if constexpr (kIsAvx512) {
      return Isa::majority(z, y, x);
    } else {
      return y ^ ((x ^ y) & (y ^ z));
    }
  }

 private:
  template <class Sha, std::size_t... T>
  static PQBATCH_INLINE const Word* table(std::index_sequence<T...> /*rounds*/) {
    static constexpr Word kTable[] = {(Word{} + kRoundConstant<Sha, T>)...};
    return kTable;
  }

  const Word* table_ = nullptr;
};

// Compresses one block in each lane of Word. An instruction set with SHA instructions of its own
// specializes this.
template <class Isa, class Sha>
struct Compressor {
  template <class Word>
  static PQBATCH_INLINE void compress(Word* state, const Word* block) {
    sha2::compress<Sha>(state, block, CpuParts<Isa, Word>(Sha{}));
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
