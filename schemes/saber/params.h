// The parameter sets of Saber, round 3. The ring is Z[x]/(x^256 + 1); every modulus is 2^k.
#pragma once

#include <cstddef>
#include <cstdint>

#include "batching/arithmetic/poly.h"

namespace pqbatch::saber {

constexpr unsigned kLogQ = 13;
constexpr unsigned kLogP = 10;
constexpr std::size_t kSeedBytes = 32;  // also of a message, a digest and a shared secret

template <std::size_t Rank, unsigned Mu, unsigned LogT>
struct Params {
  static constexpr std::size_t kRank = Rank;  // l: polynomials in a vector
  static constexpr unsigned kMu = Mu;         // a secret coefficient is in [-mu/2, mu/2]
  static constexpr unsigned kLogT = LogT;

  // The rounding constants.
  static constexpr std::uint16_t kH1 = 1U << (kLogQ - kLogP - 1);
  static constexpr std::uint16_t kH2 = (1U << (kLogP - 2)) - (1U << (kLogP - kLogT - 1)) + kH1;

  // What the matrix and a secret take from SHAKE128.
  static constexpr std::size_t kMatrixBytes = kRank * kRank * packed_bytes(kLogQ);
  static constexpr std::size_t kNoiseBytes = kRank * packed_bytes(kMu);

  // pk = b | seed of A
  static constexpr std::size_t kSeedInPk = kRank * packed_bytes(kLogP);
  static constexpr std::size_t kPkBytes = kSeedInPk + kSeedBytes;

  // ct = b' | c
  static constexpr std::size_t kCInCt = kRank * packed_bytes(kLogP);
  static constexpr std::size_t kCtBytes = kCInCt + packed_bytes(kLogT);

  // sk = s | pk | H(pk) | z
  static constexpr std::size_t kPkInSk = kRank * packed_bytes(kLogQ);
  static constexpr std::size_t kPkHashInSk = kPkInSk + kPkBytes;
  static constexpr std::size_t kZInSk = kPkHashInSk + kSeedBytes;
  static constexpr std::size_t kSkBytes = kZInSk + kSeedBytes;
};

using LightSaber = Params<2, 10, 3>;
using Saber = Params<3, 8, 4>;
using FireSaber = Params<4, 6, 6>;
struct SaberGost : Saber {};  // with other hashes; see gost.h

static_assert(LightSaber::kPkBytes == 672 && LightSaber::kSkBytes == 1568 &&
              LightSaber::kCtBytes == 736);
static_assert(Saber::kPkBytes == 992 && Saber::kSkBytes == 2304 && Saber::kCtBytes == 1088);
static_assert(FireSaber::kPkBytes == 1312 && FireSaber::kSkBytes == 3040 &&
              FireSaber::kCtBytes == 1472);

}  // namespace pqbatch::saber
