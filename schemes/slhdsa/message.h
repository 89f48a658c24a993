// The message M' that the internal functions sign, left in pieces so that nothing is copied.
#pragma once

#include <cstddef>
#include <cstdint>

#include "batching/base/inline.h"

namespace pqbatch::slhdsa {

struct Bytes {
  const std::uint8_t* data = nullptr;
  std::size_t size = 0;
};

constexpr std::size_t kMaxContextBytes = 255;
constexpr std::size_t kOidBytes = 11;

enum class Interface { kInternal, kPure, kPreHash };

struct Message {
  Interface interface = Interface::kInternal;
  Bytes body;     // the message, or its digest for kPreHash
  Bytes context;  // at most kMaxContextBytes; empty for kInternal
  Bytes oid;      // empty except for kPreHash

  // Algorithms 22 to 25: calls absorb(data, size) on each piece of M' in turn.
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

}  // namespace pqbatch::slhdsa
