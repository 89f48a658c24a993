// CTR_DRBG (NIST SP 800-90A, section 10.2.1) with Kuznyechik in place of AES-256, with no
// derivation function and no reseeding. Constant time but for the lengths of the requests.
#pragma once

#include "batching/base/big_endian.h"
#include "batching/kuznyechik/kuznyechik.h"

namespace pqbatch::kuznyechik {

constexpr std::size_t kSeedBytes = kKeyBytes + kBlockBytes;

// SP 800-90A allows 2^19 bits.
constexpr std::size_t kLongestRequest = 1U << 16U;

// The key, then the big-endian counter. Its owner wipes it.
struct Generator {
  std::uint8_t state[kSeedBytes];
};

PQBATCH_INLINE void instantiate(Generator& generator, const std::uint8_t* seed) {
  // The blocks 1, 2 and 3 under the zero key, which is what an update makes of the zero state.
  constexpr std::uint8_t kFirstUpdate[kSeedBytes] = {
      0xE0, 0x32, 0x5C, 0x16, 0x23, 0x8E, 0x40, 0xF6, 0x53, 0xC2, 0x5D, 0x5E,
      0x9A, 0xD0, 0xED, 0xD2, 0xE3, 0x64, 0x78, 0x41, 0xF8, 0x2D, 0x26, 0x77,
      0x11, 0x56, 0x96, 0x92, 0x22, 0x36, 0x62, 0x2F, 0x30, 0x92, 0xE2, 0x40,
      0xD9, 0xC5, 0x80, 0xF3, 0x94, 0xB6, 0x21, 0x96, 0xE7, 0xED, 0x26, 0xAF,
  };
  for (std::size_t i = 0; i < kSeedBytes; ++i) {
    generator.state[i] = kFirstUpdate[i] ^ seed[i];
  }
}

// One request of up to kLongestRequest bytes. The three blocks after those handed out are the next
// state, so every request pays for a key schedule: ask for much at once.
template <class Isa>
void generate(Generator& generator, std::uint8_t* out, std::size_t length) {
  constexpr std::size_t kLanes = Cipher<Isa>::kLanes;
  const Cipher<Isa> cipher(generator.state);
  auto high = load_big_endian<std::uint64_t>(generator.state + kKeyBytes);
  auto low = load_big_endian<std::uint64_t>(generator.state + kKeyBytes + 8);

  const std::size_t handed_out = (length + kBlockBytes - 1) / kBlockBytes;
  const std::size_t total = handed_out + kSeedBytes / kBlockBytes;
  std::uint8_t blocks[kLanes][kBlockBytes];
  for (std::size_t first = 0; first < total; first += kLanes) {
    const std::size_t count = total - first < kLanes ? total - first : kLanes;
    for (std::size_t i = 0; i < count; ++i) {
      // The counter is secret. The barrier keeps the compiler from ending the loop by it, and the
      // carry is the top bit going from 1 to 0.
      std::uint64_t next = low + 1;
      __asm__("" : "+r"(next));
      high += (low & ~next) >> 63U;
      low = next;
      store_big_endian(blocks[i], high);
      store_big_endian(blocks[i] + 8, low);
    }
    cipher.encrypt(reinterpret_cast<std::uint8_t*>(blocks), count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t block = first + i;
      if (block >= handed_out) {
        std::memcpy(generator.state + (block - handed_out) * kBlockBytes, blocks[i], kBlockBytes);
      } else if (block < length / kBlockBytes) {
        std::memcpy(out + block * kBlockBytes, blocks[i], kBlockBytes);
      } else {
        std::memcpy(out + block * kBlockBytes, blocks[i], length % kBlockBytes);
      }
    }
  }
  wipe(blocks);
}

}  // namespace pqbatch::kuznyechik
