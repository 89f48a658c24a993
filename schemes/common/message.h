// The message M' that the internal functions of FIPS 204 and FIPS 205 sign, left in pieces so that
// nothing is copied.
#pragma once

#include <cstddef>
#include <cstdint>

#include "batching/base/inline.h"

namespace pqbatch {

struct Bytes {
  const std::uint8_t* data = nullptr;
  std::size_t size = 0;
};

constexpr std::size_t kMaxContextBytes = 255;
constexpr std::size_t kOidBytes = 11;

// With kMu, which only ML-DSA has, the caller has already hashed M' and the public key to mu.
// kNone marks what a caller gave in place of a message, such as a digest of the wrong length.
enum class Interface { kInternal, kPure, kPreHash, kMu, kNone };

struct Message {
  Interface interface = Interface::kInternal;
  Bytes body;     // the message, its digest for kPreHash, or mu
  Bytes context;  // only for kPure and kPreHash
  Bytes oid;      // only for kPreHash

  PQBATCH_INLINE bool is_within_limits() const {
    return interface != Interface::kNone && context.size <= kMaxContextBytes;
  }

  // Calls absorb(data, size) on each piece of M' in turn.
  template <class Absorb>
  PQBATCH_INLINE void feed(Absorb absorb) const {
    if (interface != Interface::kInternal) {
      const std::uint8_t header[] = {interface == Interface::kPreHash,
                                     static_cast<std::uint8_t>(context.size)};
      absorb(header, sizeof header);
      absorb(context.data, context.size);
      absorb(oid.data, oid.size);
    }
    absorb(body.data, body.size);
  }
};

}  // namespace pqbatch
