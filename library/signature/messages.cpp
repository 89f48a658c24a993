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

}  // namespace

Message message_from(const pqbatch_message& given, std::size_t mu_bytes) {
  const Bytes body{given.data, given.length};
  const Bytes context{given.context, given.context_length};
  if (given.form == PQBATCH_SIG_PURE) {
    return {Interface::kPure, body, context, {}};
  }
  if (given.form == PQBATCH_SIG_EXTERNAL_MU && mu_bytes != 0 && body.size == mu_bytes &&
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
  return messages == nullptr || std::any_of(messages, messages + n, [](const pqbatch_message& m) {
           return (m.data == nullptr && m.length != 0) ||
                  (m.context == nullptr && m.context_length != 0);
         });
}

bool overlap(Buffer output, const pqbatch_message* messages, std::size_t n) {
  return messages != nullptr &&
         (overlap(output, {messages, n * sizeof *messages}) ||
          std::any_of(messages, messages + n, [output](const pqbatch_message& m) {
            return overlap(output, {m.data, m.length}) ||
                   overlap(output, {m.context, m.context_length});
          }));
}

}  // namespace pqbatch::library
