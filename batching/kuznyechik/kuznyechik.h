// Encryption with Kuznyechik (GOST R 34.12-2015, RFC 7801). Keys and blocks are in the order in
// which the standard prints them. Constant time: no branch or address depends on the key or data.
//
// Blocks are sliced: a register holds the same byte of as many blocks as it has lanes. The key
// schedule is a chain of single blocks, so it has a linear map of its own.
#pragma once

#include "batching/base/vector.h"
#include "batching/base/wipe.h"
#include "batching/gost/pi.h"
#include "batching/gost/table_math.h"

namespace pqbatch::kuznyechik {

constexpr std::size_t kBlockBytes = 16;
constexpr std::size_t kKeyBytes = 32;

namespace detail {

constexpr std::size_t kRoundKeys = 10;
constexpr std::size_t kKeyRounds = 32;

// The field is GF(2)[x] / (x^8 + x^7 + x^6 + x + 1).
constexpr std::uint8_t kX8 = 0xC3;
constexpr unsigned kModulus = 0x100U | kX8;

// The map R puts this combination of a block's bytes in front of them and drops the last. L = R^16.
constexpr std::uint8_t kTaps[kBlockBytes] = {148, 32,  133, 16, 194, 192, 1,   251,
                                             1,   192, 194, 16, 133, 32,  148, 1};

struct Tables {
  // [d][b][j]: what bit b of byte j adds to byte j + d mod 16 of L.
  alignas(16) std::uint8_t diagonals[kBlockBytes][8][kBlockBytes];
  // The standard's C_1 to C_32.
  alignas(16) std::uint8_t key_constants[kKeyRounds][kBlockBytes];
  // Each entry of the S-box in every lane, for code with no byte shuffle.
  alignas(16) std::uint8_t repeated_pi[256][kBlockBytes];
};

PQBATCH_INLINE constexpr Tables make_tables() {
  Tables tables{};
  for (std::size_t j = 0; j < kBlockBytes; ++j) {
    std::uint8_t column[2 * kBlockBytes] = {};
    column[kBlockBytes + j] = 1;
    for (std::size_t i = kBlockBytes; i-- > 0;) {
      for (std::size_t k = 0; k < kBlockBytes; ++k) {
        column[i] ^= gf256_product(kTaps[k], column[i + 1 + k], kModulus);
      }
    }
    for (std::size_t d = 0; d < kBlockBytes; ++d) {
      for (unsigned b = 0; b < 8; ++b) {
        tables.diagonals[d][b][j] = gf256_product(column[(j + d) % kBlockBytes], 1U << b, kModulus);
      }
    }
    // C_i is L of the block whose last byte is i.
    for (std::size_t i = 0; j == kBlockBytes - 1 && i < kKeyRounds; ++i) {
      for (std::size_t k = 0; k < kBlockBytes; ++k) {
        tables.key_constants[i][k] = gf256_product(column[k], i + 1, kModulus);
      }
    }
    for (std::size_t value = 0; value < 256; ++value) {
      tables.repeated_pi[value][j] = gost::kPi[value];
    }
  }
  return tables;
}

inline constexpr Tables kTables = make_tables();

}  // namespace detail

template <class Isa>
class Cipher {
 public:
  // So many blocks cost as much as one.
  static constexpr std::size_t kLanes = Isa::kVectorBytes;

  explicit Cipher(const std::uint8_t* key) {
    auto left = load<Block>(key);
    auto right = load<Block>(key + kBlockBytes);
    std::memcpy(round_keys_, key, kKeyBytes);
    for (std::size_t i = 0; i < detail::kKeyRounds; ++i) {
      Bytes wide{};
      store(&wide, left ^ load<Block>(detail::kTables.key_constants[i]));
      wide = substitute(wide);
      const Block next = mix_block(load<Block>(&wide)) ^ right;
      right = left;
      left = next;
      if (i % 8 == 7) {
        store(round_keys_[(i + 1) / 4], left);
        store(round_keys_[(i + 1) / 4 + 1], right);
      }
    }
  }
  Cipher(const Cipher&) = delete;
  Cipher& operator=(const Cipher&) = delete;
  ~Cipher() { wipe(round_keys_); }

  // Encrypts 0 to kLanes consecutive blocks in place.
  PQBATCH_NOINLINE void encrypt(std::uint8_t* blocks, std::size_t count) const {
    // The state is the upper half. Each R writes one slice below those that it reads.
    Bytes slices[2 * kBlockBytes] = {};
    Bytes* const state = slices + kBlockBytes;
    auto* const bytes = reinterpret_cast<std::uint8_t*>(slices);
    for (std::size_t i = 0; i < count * kBlockBytes; ++i) {
      bytes[i % kBlockBytes * kLanes + i / kBlockBytes] = blocks[i];
    }
    for (std::size_t round = 0; round < detail::kRoundKeys - 1; ++round) {
      PQBATCH_NO_UNROLL
      for (std::size_t i = 0; i < kBlockBytes; ++i) {
        state[i] = substitute(slices[i] ^ round_keys_[round][i]);
      }
      PQBATCH_NO_UNROLL
      for (int i = kBlockBytes - 1; i >= 0; --i) {
        slices[i] = combine_taps(slices + i + 1);
      }
    }
    for (std::size_t i = 0; i < kBlockBytes; ++i) {
      slices[i] ^= round_keys_[detail::kRoundKeys - 1][i];
    }
    for (std::size_t i = 0; i < count * kBlockBytes; ++i) {
      blocks[i] = bytes[i % kBlockBytes * kLanes + i / kBlockBytes];
    }
    wipe(slices);
  }

 private:
  using Bytes = Register<std::uint8_t, Isa>;
  using Block = Vector<std::uint8_t, kBlockBytes>;

  // The S-box on every lane. All 16 rows of the table are read, and each lane keeps its own.
  static PQBATCH_INLINE Bytes substitute(Bytes x) {
    const Bytes low = x & 15;
    Bytes rows_to_go = x >> 4;
    Bytes result{};
    PQBATCH_NO_UNROLL
    for (std::size_t row = 0; row < 256; row += 16) {
      result |= look_up(row, low) & Bytes(rows_to_go == 0);
      rows_to_go -= 1;
    }
    return result;
  }

  // Lane i is pi[row + index[i]], for indices below 16.
  static PQBATCH_INLINE Bytes look_up(std::size_t row, Bytes index) {
    if constexpr (!Isa::kSelectsBytes) {
      Bytes result{};
      PQBATCH_UNROLL
      for (std::uint8_t i = 0; i < 16; ++i) {
        result |= load<Bytes>(detail::kTables.repeated_pi[row + i]) & Bytes(index == i);
      }
      return result;
    } else {
      using U16 = typename Isa::U16;
      Vector<std::uint64_t, kLanes / 8> table;
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < kLanes / 8; ++i) {
        table[i] = load<std::uint64_t>(gost::kPi + row + i % 2 * 8);
      }
      return Bytes(Isa::select_bytes(U16(table), U16(index)));
    }
  }

  // The sum of kTaps[k] slices[k], by Horner's rule over the bits of the taps.
  static PQBATCH_INLINE Bytes combine_taps(const Bytes* slices) {
    // The first 15 taps read the same in both directions, so their slices are added in pairs.
    Bytes pairs[8];
    PQBATCH_UNROLL
    for (std::size_t k = 0; k < 8; ++k) {
      pairs[k] = k < 7 ? slices[k] ^ slices[14 - k] : slices[k];
    }
    Bytes sum{};
    PQBATCH_UNROLL
    for (int bit = 7; bit >= 0; --bit) {
      sum = (sum + sum) ^ (Bytes(Register<std::int8_t, Isa>(sum) < 0) & detail::kX8);
      PQBATCH_UNROLL
      for (std::size_t k = 0; k < 8; ++k) {
        if ((detail::kTaps[k] >> bit & 1) != 0) {
          sum ^= pairs[k];
        }
      }
    }
    return sum ^ slices[15];
  }

  // L on one block: the sum of its diagonals, each moved one byte further than the one before.
  static PQBATCH_INLINE Block mix_block(Block x) {
    using Halves = Vector<std::uint64_t, 2>;
    Block has_bit[8];
    PQBATCH_UNROLL
    for (int bit = 7; bit >= 0; --bit) {
      has_bit[bit] = Block(Vector<std::int8_t, kBlockBytes>(x) < 0);
      x += x;
    }
    Halves sum{};
    PQBATCH_NO_UNROLL
    for (int d = kBlockBytes - 1; d >= 0; --d) {
      Block diagonal{};
      PQBATCH_UNROLL
      for (std::size_t bit = 0; bit < 8; ++bit) {
        diagonal ^= has_bit[bit] & load<Block>(detail::kTables.diagonals[d][bit]);
      }
      sum = (sum << 8 | Halves{sum[1], sum[0]} >> 56) ^ Halves(diagonal);
    }
    return Block(sum);
  }

  std::uint8_t round_keys_[detail::kRoundKeys][kBlockBytes];
};

}  // namespace pqbatch::kuznyechik
