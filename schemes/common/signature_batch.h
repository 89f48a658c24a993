// What the kernels of a signature scheme are given, by a plug-in or by a C library.
//
// A batch has any count of items, at any alignment. Outputs must not overlap inputs or each other.
// A key with stride 0 serves all items, and is expanded once.
#pragma once

#include "batching/base/rows.h"
#include "schemes/common/message.h"

namespace pqbatch {

// The status of an item. One that cannot be signed gets zeros for its signature.
constexpr std::int32_t kAccepted = 0;
constexpr std::int32_t kRefused = 1;     // an invalid signature, or a malformed secret key
constexpr std::int32_t kBadMessage = 2;  // it is not within its limits

// One message for each item. Its bytes stay in place until the call returns.
struct Messages {
  Message (*read)(const void* source, std::size_t item);
  const void* source;

  PQBATCH_INLINE Message operator[](std::size_t item) const { return read(source, item); }
};

struct KeygenBatch {
  std::size_t count;
  Random random;
  OutRows pk;
  OutRows sk;
};

struct SigningBatch {
  std::size_t count;
  bool is_hedged;
  Random random;  // not used unless it is
  InRows sk;
  Messages messages;
  OutRows sig;
  std::int32_t* status;
};

struct VerifyingBatch {
  std::size_t count;
  InRows pk;
  Messages messages;
  InRows sig;
  const std::size_t* sig_lengths;  // null if all are known to be right
  std::int32_t* status;

  // The status of an item as far as its lengths tell.
  PQBATCH_INLINE std::int32_t screen(std::size_t item, const Message& message,
                                     std::size_t sig_bytes) const {
    if (!message.is_within_limits()) {
      return kBadMessage;
    }
    return sig_lengths == nullptr || sig_lengths[item] == sig_bytes ? kAccepted : kRefused;
  }
};

}  // namespace pqbatch
