#include "library/signature/messages.h"

#include <algorithm>

namespace pqbatch::library {
namespace {

struct Hash {
  std::size_t digest_bytes;
  std::uint8_t oid[kOidBytes];
};

// 2.16.840.1.101.3.4.2.arc, in DER.
constexpr Hash hash(std::uint8_t arc, std::size_t digest_bytes) {
  return {digest_bytes, {0x06, 0x09, 0x60, 0x86, 0x48, 0x01, 0x65, 0x03, 0x04, 0x02, arc}};
}

constexpr Hash kHashes[] = {hash(PQBATCH_SIG_SHA2_256, 32),     hash(PQBATCH_SIG_SHA2_384, 48),
                            hash(PQBATCH_SIG_SHA2_512, 64),     hash(PQBATCH_SIG_SHA2_224, 28),
                            hash(PQBATCH_SIG_SHA2_512_224, 28), hash(PQBATCH_SIG_SHA2_512_256, 32),
                            hash(PQBATCH_SIG_SHA3_224, 28),     hash(PQBATCH_SIG_SHA3_256, 32),
                            hash(PQBATCH_SIG_SHA3_384, 48),     hash(PQBATCH_SIG_SHA3_512, 64),
                            hash(PQBATCH_SIG_SHAKE128, 32),     hash(PQBATCH_SIG_SHAKE256, 64)};

// Of those that will be read. A length that makes its own item bad must not fail the batch.
template <class Test>
bool any_piece(const pqbatch_message* messages, std::size_t n, const Test& test) {
  return std::any_of(messages, messages + n, [&](const pqbatch_message& given) {
    const Message message = message_from(given, /*takes_mu=*/true);
    return message.is_within_limits() && (test(message.body) || test(message.context));
  });
}

}  // namespace

Message message_from(const pqbatch_message& given, bool takes_mu) {
  const Bytes body{given.data, given.length};
  const Bytes context{given.context, given.context_length};
  if (given.form == PQBATCH_SIG_PURE) {
    return {Interface::kPure, body, context, {}};
  }
  if (given.form == PQBATCH_SIG_EXTERNAL_MU && takes_mu && body.size == kMuBytes &&
      context.size == 0) {
    return {Interface::kMu, body, {}, {}};
  }
  for (const Hash& hash : kHashes) {
    if (given.form == hash.oid[kOidBytes - 1] && body.size == hash.digest_bytes) {
      return {Interface::kPreHash, body, context, {hash.oid, kOidBytes}};
    }
  }
  return {Interface::kNone, {}, {}, {}};
}

bool lacks_bytes(const pqbatch_message* messages, std::size_t n) {
  return messages == nullptr || any_piece(messages, n, [](Bytes piece) {
           return piece.data == nullptr && piece.size != 0;
         });
}

bool overlap(Buffer output, const pqbatch_message* messages, std::size_t n) {
  return messages != nullptr && (overlap(output, {messages, n * sizeof *messages}) ||
                                 any_piece(messages, n, [output](Bytes piece) {
                                   return overlap(output, {piece.data, piece.size});
                                 }));
}

}  // namespace pqbatch::library
