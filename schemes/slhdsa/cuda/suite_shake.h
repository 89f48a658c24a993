// The SHAKE sets in device code: the Core of hash_shake.h, byte order, and the two message hashes.
#pragma once

#include "batching/gpu/hashes.h"
#include "schemes/common/message.h"
#include "schemes/slhdsa/hash_shake.h"

namespace pqbatch::slhdsa::cuda {

template <std::size_t N>
class ShakeSuite {
 public:
  using Hash = ShakeHash<N>;
  using Scalar = std::uint64_t;
  using Node = typename Hash::template Node<Scalar>;
  using Seed = Node;

  struct Core {
    static PQBATCH_DEVICE_CALL void permute(Scalar* state) {
      auto in_registers = truncate<keccak::kWords>(state);
      gpu::ThreadCore::keccak(in_registers.word);
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < keccak::kWords; ++i) {
        state[i] = in_registers.word[i];
      }
    }
  };

  static PQBATCH_DEVICE Node in_byte_order(Node node) { return node; }
  static PQBATCH_DEVICE Seed load_seed(const Node& pk_seed) { return pk_seed; }

  // PRF_msg.
  static PQBATCH_DEVICE void prf_msg(const std::uint8_t* sk_prf, const std::uint8_t* opt_rand,
                                     Bytes message, std::uint8_t* r) {
    const Bytes pieces[] = {{sk_prf, N}, {opt_rand, N}, message};
    shake256(pieces, r, N);
  }

  // H_msg.
  static PQBATCH_DEVICE void h_msg(const std::uint8_t* r, const std::uint8_t* pk, Bytes message,
                                   std::uint8_t* digest, std::size_t m) {
    const Bytes pieces[] = {{r, N}, {pk, 2 * N}, message};
    shake256(pieces, digest, m);
  }

 private:
  static constexpr std::size_t kRateBytes = 136;

  // `size` is at most the rate.
  static PQBATCH_DEVICE_CALL void shake256(const Bytes (&pieces)[3], std::uint8_t* out,
                                           std::size_t size) {
    Scalar state[keccak::kWords] = {};
    std::size_t used = 0;
    for (const Bytes piece : pieces) {
      for (std::size_t i = 0; i < piece.size; ++i) {
        state[used / 8] ^= Scalar{piece.data[i]} << (8 * (used % 8));
        if (++used == kRateBytes) {
          Core::permute(state);
          used = 0;
        }
      }
    }
    state[used / 8] ^= Scalar{0x1F} << (8 * (used % 8));
    state[kRateBytes / 8 - 1] ^= Scalar{1} << 63U;
    Core::permute(state);
    for (std::size_t i = 0; i < size; ++i) {
      out[i] = static_cast<std::uint8_t>(state[i / 8] >> (8 * (i % 8)));
    }
  }
};

}  // namespace pqbatch::slhdsa::cuda
