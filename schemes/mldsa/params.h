// The parameter sets of ML-DSA (FIPS 204, section 4). The ring is Z_q[x]/(x^256 + 1).
// They are run-time values, so the three sets run the same machine code.
#pragma once

#include "batching/arithmetic/poly.h"

namespace pqbatch::mldsa {

constexpr int kQ = 8380417;
constexpr unsigned kCoeffBits = 23;
constexpr unsigned kD = 13;  // the bits of t that the public key drops
constexpr unsigned kT1Bits = kCoeffBits - kD;
constexpr std::size_t kSeedBytes = 32;    // of xi, rho, K and rnd
constexpr std::size_t kDigestBytes = 64;  // of rho', rho'', tr and mu

// Z_q cut into `parts` intervals of 2 gamma2 numbers. The compiler does these divisions.
struct Intervals {
  unsigned parts;
  unsigned bits;  // of an interval's number
  unsigned gamma2 = (kQ - 1) / (2 * parts);

  // floor(x / (2 gamma2)) is (x >> kTwos) * reciprocal >> kShift, for x < q + gamma2.
  static constexpr unsigned kTwos = 9;
  static constexpr unsigned kShift = 25;
  unsigned reciprocal = (1U << kShift) / (2 * gamma2 >> kTwos) + 1;

  // Rounding the reciprocal up must never add a whole 1 / divisor, and its product must fit a lane.
  constexpr bool divides_exactly() const {
    const std::uint64_t most = (kQ + gamma2) >> kTwos;
    const std::uint64_t excess = std::uint64_t{reciprocal} * (2 * gamma2 >> kTwos) - (1U << kShift);
    return 2 * gamma2 % (1U << kTwos) == 0 && most * excess < 1U << kShift &&
           most * reciprocal <= UINT32_MAX;
  }
};

constexpr Intervals k44Intervals = {44, 6};
constexpr Intervals k16Intervals = {16, 4};
static_assert(k44Intervals.divides_exactly() && k16Intervals.divides_exactly());

struct Params {
  std::size_t k;  // rows of the matrix
  std::size_t l;  // its columns
  unsigned eta;   // 2 or 4
  unsigned tau;
  unsigned z_bits;  // 1 + log2(gamma1), which is 18 or 20
  Intervals intervals;
  std::size_t omega;
  std::size_t commitment_bytes;  // of c~, which has 2 lambda bits

  PQBATCH_INLINE constexpr unsigned beta() const { return tau * eta; }
  PQBATCH_INLINE constexpr unsigned gamma1() const { return 1U << (z_bits - 1); }
  PQBATCH_INLINE constexpr unsigned gamma2() const { return intervals.gamma2; }

  // Of one polynomial.
  PQBATCH_INLINE constexpr std::size_t s_bytes() const { return packed_bytes(eta == 2 ? 3 : 4); }
  PQBATCH_INLINE constexpr std::size_t z_bytes() const { return packed_bytes(z_bits); }
  PQBATCH_INLINE constexpr std::size_t w1_bytes() const { return packed_bytes(intervals.bits); }

  // pk = rho | t1
  static PQBATCH_INLINE constexpr std::size_t t1_in_pk(std::size_t i) {
    return kSeedBytes + i * packed_bytes(kT1Bits);
  }
  PQBATCH_INLINE constexpr std::size_t pk_bytes() const { return t1_in_pk(k); }

  // sk = rho | K | tr | s1 | s2 | t0
  static constexpr std::size_t kKInSk = kSeedBytes;
  static constexpr std::size_t kTrInSk = 2 * kSeedBytes;
  PQBATCH_INLINE constexpr std::size_t s1_in_sk(std::size_t j) const {
    return kTrInSk + kDigestBytes + j * s_bytes();
  }
  PQBATCH_INLINE constexpr std::size_t s2_in_sk(std::size_t i) const { return s1_in_sk(l + i); }
  PQBATCH_INLINE constexpr std::size_t t0_in_sk(std::size_t i) const {
    return s2_in_sk(k) + i * packed_bytes(kD);
  }
  PQBATCH_INLINE constexpr std::size_t sk_bytes() const { return t0_in_sk(k); }

  // sig = c~ | z | h
  PQBATCH_INLINE constexpr std::size_t z_in_sig(std::size_t j) const {
    return commitment_bytes + j * z_bytes();
  }
  PQBATCH_INLINE constexpr std::size_t hints_in_sig() const { return z_in_sig(l); }
  PQBATCH_INLINE constexpr std::size_t sig_bytes() const { return hints_in_sig() + omega + k; }
};

// Table 1.
constexpr Params kMlDsa44 = {4, 4, 2, 39, 18, k44Intervals, 80, 32};
constexpr Params kMlDsa65 = {6, 5, 4, 49, 20, k16Intervals, 55, 48};
constexpr Params kMlDsa87 = {8, 7, 2, 60, 20, k16Intervals, 75, 64};

// Table 2.
static_assert(kMlDsa44.pk_bytes() == 1312 && kMlDsa44.sk_bytes() == 2560 &&
              kMlDsa44.sig_bytes() == 2420);
static_assert(kMlDsa65.pk_bytes() == 1952 && kMlDsa65.sk_bytes() == 4032 &&
              kMlDsa65.sig_bytes() == 3309);
static_assert(kMlDsa87.pk_bytes() == 2592 && kMlDsa87.sk_bytes() == 4896 &&
              kMlDsa87.sig_bytes() == 4627);

// Bounds for arrays.
constexpr std::size_t kMaxK = kMlDsa87.k;
constexpr std::size_t kMaxL = kMlDsa87.l;
constexpr unsigned kMaxBeta = kMlDsa65.beta();
constexpr std::size_t kMaxCommitmentBytes = kMlDsa87.commitment_bytes;
constexpr std::size_t kMaxW1Bytes = kMaxK * kMlDsa87.w1_bytes();
static_assert(kMlDsa44.beta() <= kMaxBeta && kMlDsa87.beta() <= kMaxBeta &&
              kMlDsa44.k * kMlDsa44.w1_bytes() <= kMaxW1Bytes);

}  // namespace pqbatch::mldsa
