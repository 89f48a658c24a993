// What a digest selects: FORS leaves, a path through the hypertree, and WOTS+ digits.
// All of it can be worked out from the signature, so none of it is secret.
#pragma once

#include <cstdint>

#include "schemes/slhdsa/address.h"
#include "schemes/slhdsa/params.h"

namespace pqbatch::slhdsa {

// Algorithm 2, for up to 8 bytes.
PQBATCH_INLINE std::uint64_t to_int(const std::uint8_t* bytes, unsigned length) {
  std::uint64_t total = 0;
  for (unsigned i = 0; i < length; ++i) {
    total = (total << 8U) | bytes[i];
  }
  return total;
}

// Algorithm 4 with b = a: the leaf of each FORS tree. SPHINCS+ 3.1 reads from the low bit instead.
PQBATCH_INLINE void fors_leaves(const Params& params, const std::uint8_t* digest,
                                std::uint32_t* leaves) {
  const bool from_top = params.standard == Standard::kFips205;
  std::uint32_t total = 0;
  unsigned bits = 0;  // unread in total; at most a + 7
  for (unsigned tree = 0; tree < params.k; ++tree) {
    for (; bits < params.a; bits += 8) {
      const std::uint32_t byte = *digest++;
      total = from_top ? (total << 8U) | byte : total | (byte << bits);
    }
    bits -= params.a;
    leaves[tree] = (from_top ? total >> bits : total) & ((1U << params.a) - 1);
    total = from_top ? total : total >> params.a;
  }
}

// A leaf of one XMSS tree.
struct Leaf {
  std::uint64_t tree;
  unsigned layer;
  std::uint32_t index;

  // The leaf that signs this tree's root.
  PQBATCH_INLINE Leaf above(const Params& params) const {
    return {tree >> params.hp, layer + 1, static_cast<std::uint32_t>(tree % (1U << params.hp))};
  }

  template <class Scalar>
  PQBATCH_INLINE Position<Scalar> position() const {
    return {layer, static_cast<std::uint32_t>(tree >> 32U), static_cast<std::uint32_t>(tree),
            index};
  }
};

// Algorithm 19, lines 7 to 10: the leaf of layer 0 that signs the FORS key.
PQBATCH_INLINE Leaf bottom_leaf(const Params& params, const std::uint8_t* digest) {
  const std::uint8_t* const tree_bytes = digest + params.fors_digest_bytes();
  const std::uint64_t tree = to_int(tree_bytes, params.tree_digest_bytes());
  const std::uint64_t index =
      to_int(tree_bytes + params.tree_digest_bytes(), params.leaf_digest_bytes());
  const unsigned tree_bits = (params.d - 1) * params.hp;  // all 64 in 256f
  return {tree_bits < 64 ? tree % (std::uint64_t{1} << tree_bits) : tree, 0,
          static_cast<std::uint32_t>(index % (1U << params.hp))};
}

// Algorithm 7, lines 1 to 7: the nibbles of an N-byte message, then those of their checksum.
template <std::size_t N>
PQBATCH_INLINE void wots_digits(const std::uint8_t* message, std::uint8_t* digits) {
  unsigned checksum = 2 * N * (kW - 1);
  for (std::size_t i = 0; i < N; ++i) {
    digits[2 * i] = message[i] / kW;
    digits[2 * i + 1] = message[i] % kW;
    checksum -= message[i] / kW + message[i] % kW;
  }
  digits[2 * N] = checksum / (kW * kW);
  digits[2 * N + 1] = checksum / kW % kW;
  digits[2 * N + 2] = checksum % kW;
}

}  // namespace pqbatch::slhdsa
