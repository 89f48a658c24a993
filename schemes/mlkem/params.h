// The parameter sets of ML-KEM (FIPS 203, section 8). The ring is Z_q[x]/(x^256 + 1).
// They are run-time values: no inner loop but the sum over a row depends on one.
#pragma once

#include "batching/arithmetic/poly.h"

namespace pqbatch::mlkem {

constexpr int kQ = 3329;
constexpr unsigned kCoeffBits = 12;
constexpr std::size_t kPolyBytes = packed_bytes(kCoeffBits);
constexpr std::size_t kSeedBytes = 32;  // also of a message, a digest and a shared secret
constexpr unsigned kEta2 = 2;

struct Params {
  std::size_t k;  // polynomials in a vector
  unsigned eta1;  // 2 or 3
  unsigned du;    // 10 or 11
  unsigned dv;    // 4 or 5

  // ek = t | rho
  PQBATCH_INLINE constexpr std::size_t rho_in_ek() const { return k * kPolyBytes; }
  PQBATCH_INLINE constexpr std::size_t ek_bytes() const { return rho_in_ek() + kSeedBytes; }

  // dk = s | ek | H(ek) | z
  PQBATCH_INLINE constexpr std::size_t ek_in_dk() const { return k * kPolyBytes; }
  PQBATCH_INLINE constexpr std::size_t hash_in_dk() const { return ek_in_dk() + ek_bytes(); }
  PQBATCH_INLINE constexpr std::size_t z_in_dk() const { return hash_in_dk() + kSeedBytes; }
  PQBATCH_INLINE constexpr std::size_t dk_bytes() const { return z_in_dk() + kSeedBytes; }

  // c = u | v
  PQBATCH_INLINE constexpr std::size_t v_in_ct() const { return k * packed_bytes(du); }
  PQBATCH_INLINE constexpr std::size_t ct_bytes() const { return v_in_ct() + packed_bytes(dv); }
};

constexpr Params kMlKem512 = {2, 3, 10, 4};
constexpr Params kMlKem768 = {3, 2, 10, 4};
constexpr Params kMlKem1024 = {4, 2, 11, 5};
constexpr std::size_t kMaxRank = kMlKem1024.k;

// Table 3.
static_assert(kMlKem512.ek_bytes() == 800 && kMlKem512.dk_bytes() == 1632 &&
              kMlKem512.ct_bytes() == 768);
static_assert(kMlKem768.ek_bytes() == 1184 && kMlKem768.dk_bytes() == 2400 &&
              kMlKem768.ct_bytes() == 1088);
static_assert(kMlKem1024.ek_bytes() == 1568 && kMlKem1024.dk_bytes() == 3168 &&
              kMlKem1024.ct_bytes() == 1568);

}  // namespace pqbatch::mlkem
