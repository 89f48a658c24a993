// The parameter sets of FIPS 205 (table 2), which are also those of SPHINCS+ 3.1.
#pragma once

#include <cstddef>

#include "batching/base/inline.h"

namespace pqbatch::slhdsa {

constexpr unsigned kW = 16;  // values in a WOTS+ chain

// Chains in a WOTS+ key: two for each byte of the message, and three for the checksum.
PQBATCH_INLINE constexpr unsigned wots_len(std::size_t n) { return 2 * n + 3; }

enum class Family { kSha2, kShake };

// SPHINCS+ 3.1 "simple" differs in how FORS indices are read, in having only the internal
// interface, and in being always hedged.
enum class Standard { kFips205, kSphincs31 };

struct Params {
  unsigned n;   // bytes in a node
  unsigned d;   // layers of the hypertree
  unsigned hp;  // h', the height of one XMSS tree
  unsigned a;   // height of one FORS tree
  unsigned k;   // FORS trees
  Standard standard = Standard::kFips205;

  // The three parts of the message digest.
  PQBATCH_INLINE constexpr unsigned fors_digest_bytes() const { return (k * a + 7) / 8; }
  PQBATCH_INLINE constexpr unsigned tree_digest_bytes() const { return ((d - 1) * hp + 7) / 8; }
  PQBATCH_INLINE constexpr unsigned leaf_digest_bytes() const { return (hp + 7) / 8; }
  PQBATCH_INLINE constexpr unsigned m() const {
    return fors_digest_bytes() + tree_digest_bytes() + leaf_digest_bytes();
  }

  // A signature is R, then k times (secret, a nodes), then d times (len values, h' nodes).
  PQBATCH_INLINE constexpr std::size_t fors_offset(unsigned tree) const {
    return std::size_t{n} * (1 + tree * (1 + a));
  }
  PQBATCH_INLINE constexpr std::size_t wots_offset(unsigned layer) const {
    return fors_offset(k) + std::size_t{n} * layer * (wots_len(n) + hp);
  }
  PQBATCH_INLINE constexpr std::size_t xmss_path_offset(unsigned layer) const {
    return wots_offset(layer) + std::size_t{n} * wots_len(n);
  }
  PQBATCH_INLINE constexpr std::size_t signature_bytes() const { return wots_offset(d); }
};

constexpr Params k128s{16, 7, 9, 12, 14};
constexpr Params k128f{16, 22, 3, 6, 33};
constexpr Params k192s{24, 7, 9, 14, 17};
constexpr Params k192f{24, 22, 3, 8, 33};
constexpr Params k256s{32, 8, 8, 14, 22};
constexpr Params k256f{32, 17, 4, 9, 35};

static_assert(k128s.signature_bytes() == 7856 && k128s.m() == 30);
static_assert(k128f.signature_bytes() == 17088 && k128f.m() == 34);
static_assert(k192s.signature_bytes() == 16224 && k192s.m() == 39);
static_assert(k192f.signature_bytes() == 35664 && k192f.m() == 42);
static_assert(k256s.signature_bytes() == 29792 && k256s.m() == 47);
static_assert(k256f.signature_bytes() == 49856 && k256f.m() == 49);

// Bounds for arrays.
constexpr unsigned kMaxD = k128f.d;
constexpr unsigned kMaxHp = k128s.hp;
constexpr unsigned kMaxHeight = k256s.a;  // of any tree
constexpr unsigned kMaxK = k256f.k;
constexpr unsigned kMaxM = k256f.m();

// A secret key is these four strings of n bytes. The last two are the public key.
enum KeyPart : std::size_t { kSkSeed, kSkPrf, kPkSeed, kPkRoot };

}  // namespace pqbatch::slhdsa
