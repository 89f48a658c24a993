// The sizes of keys, ciphertexts and signatures. Safe to include in baseline code.
#pragma once

#include "schemes/sidh/field/primes.h"

namespace pqbatch::sidh {

template <class Prime>
struct Sizes {
  static constexpr std::size_t kFp2 = 2 * Prime::kBytes;
  static constexpr std::size_t kPublicKey = 3 * kFp2;

  // Side A's scalars are below 2^eA, and side B's below the largest power of two under 3^eB.
  static constexpr std::size_t kScalarBitsA = Prime::kTwos;
  static constexpr std::size_t kScalarBitsB = Prime::kBits - Prime::kTwos - 1;
  static constexpr std::size_t kScalarA = (kScalarBitsA + 7) / 8;
  static constexpr std::size_t kScalarB = (kScalarBitsB + 7) / 8;

  // SIKE's. A message is as long as the shared secret.
  static constexpr std::size_t kMessage = Prime::kBits < 500 ? 16 : Prime::kBits < 700 ? 24 : 32;
  static constexpr std::size_t kCiphertext = kPublicKey + kMessage;
  static constexpr std::size_t kKemSecretKey = kMessage + kScalarB + kPublicKey;

  // The signature's: two rounds for each bit of quantum security claimed, eA / 3, in whole bytes.
  static constexpr std::size_t kRounds = 2 * Prime::kTwos / 3 / 8 * 8;
  static constexpr std::size_t kChallenge = kRounds / 8;
  static constexpr std::size_t kRound = 2 * kFp2 + kScalarA + kFp2;
  static constexpr std::size_t kSignature = kChallenge + kRounds * kRound;
  static constexpr std::size_t kSigningKey = kScalarB + kPublicKey;
};

}  // namespace pqbatch::sidh
