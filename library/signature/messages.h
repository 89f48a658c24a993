// A caller's messages, as the kernels take them.
#pragma once

#include "library/buffers.h"
#include "library/signature/include/pqbatch_signature.h"
#include "schemes/common/signature_batch.h"

namespace pqbatch::library {

constexpr std::size_t kMuBytes = 64;

Message message_from(const pqbatch_message& given, bool takes_mu);

template <bool TakesMu>
Messages messages_from(const pqbatch_message* given) {
  const auto read = [](const void* source, std::size_t item) {
    return message_from(static_cast<const pqbatch_message*>(source)[item], TakesMu);
  };
  return {read, given};
}

// Whether the array, or anything that it points to, is null where it has bytes.
bool lacks_bytes(const pqbatch_message* messages, std::size_t n);

// Whether writing to `output` would change the array, or anything that it points to.
bool overlap(Buffer output, const pqbatch_message* messages, std::size_t n);

}  // namespace pqbatch::library
