// What the descriptors of the built-in signature schemes have in common, and how their calls are
// read; see schemes/common/plugin.h.
#pragma once

#include "schemes/common/plugin.h"
#include "schemes/common/signature_batch.h"

namespace pqbatch::plugin {

static_assert(kAccepted == PQBATCH_OK && kRefused == PQBATCH_REJECTED &&
              kBadMessage == PQBATCH_ERROR);

constexpr pqbatch_knob kHedgedKnob =
    integer_knob("hedged", "1 draws random bytes for each signature; 0 is deterministic", 0, 1, 1,
                 PQBATCH_KNOB_CHANGES_OUTPUT);

// The inputs that make up the message. They follow the key, and a signature comes last.
enum class Inputs {
  kPlain,     // msg: the pure interface with no context
  kContext,   // msg context
  kPreHash,   // digest oid context
  kInternal,  // msg
  kMu,        // mu
};

template <std::size_t PkBytes, std::size_t SkBytes, std::size_t SigBytes>
struct SignatureFields {
  static constexpr pqbatch_field kPk = field("pk", PkBytes);
  static constexpr pqbatch_field kSk = field("sk", SkBytes, PQBATCH_FIELD_SECRET);
  static constexpr pqbatch_field kMsg = field("msg", 0, PQBATCH_FIELD_VARIABLE);
  static constexpr pqbatch_field kContext = field("context", 0, PQBATCH_FIELD_VARIABLE);
  static constexpr pqbatch_field kDigest = field("digest", 0, PQBATCH_FIELD_VARIABLE);
  static constexpr pqbatch_field kOid = field("oid", kOidBytes);
  static constexpr pqbatch_field kAnySig = field("sig", SigBytes, PQBATCH_FIELD_VARIABLE);

  static constexpr pqbatch_field kKeys[] = {kPk, kSk};
  static constexpr pqbatch_field kSig[] = {field("sig", SigBytes)};
  static constexpr pqbatch_field kSign[] = {kSk, kMsg};
  static constexpr pqbatch_field kSignContext[] = {kSk, kMsg, kContext};
  static constexpr pqbatch_field kSignPreHash[] = {kSk, kDigest, kOid, kContext};
  static constexpr pqbatch_field kVerify[] = {kPk, kMsg, kAnySig};
  static constexpr pqbatch_field kVerifyContext[] = {kPk, kMsg, kContext, kAnySig};
  static constexpr pqbatch_field kVerifyPreHash[] = {kPk, kDigest, kOid, kContext, kAnySig};

  static constexpr pqbatch_field kSignSameKey[] = {
      field("sk", SkBytes, PQBATCH_FIELD_SECRET | PQBATCH_FIELD_SHARED), kMsg};
  static constexpr pqbatch_field kVerifySameKey[] = {field("pk", PkBytes, PQBATCH_FIELD_SHARED),
                                                     kMsg, kAnySig};
};

PQBATCH_INLINE Bytes bytes_of(const pqbatch_call& call, std::size_t index, std::size_t item) {
  const pqbatch_column& column = call.inputs[index];
  return {input(call, index)[item],
          column.lengths != nullptr ? column.lengths[item] : column.capacity};
}

PQBATCH_INLINE Message message_of(const pqbatch_call& call, Inputs inputs, std::size_t item) {
  const Bytes body = bytes_of(call, 1, item);
  switch (inputs) {
    case Inputs::kContext:
      return {Interface::kPure, body, bytes_of(call, 2, item), {}};
    case Inputs::kPreHash:
      return {
          Interface::kPreHash, body, bytes_of(call, 3, item), {input(call, 2)[item], kOidBytes}};
    case Inputs::kInternal:
      return {Interface::kInternal, body, {}, {}};
    case Inputs::kMu:
      return {Interface::kMu, body, {}, {}};
    default:
      return {Interface::kPure, body, {}, {}};
  }
}

PQBATCH_INLINE constexpr std::size_t signature_input(Inputs inputs) {
  return inputs == Inputs::kPreHash ? 4 : inputs == Inputs::kContext ? 3 : 2;
}

template <Inputs I>
Messages messages_of(const pqbatch_call& call) {
  const auto read = [](const void* source, std::size_t item) {
    return message_of(*static_cast<const pqbatch_call*>(source), I, item);
  };
  return {read, &call};
}

inline KeygenBatch keygen_batch(const pqbatch_call& call) {
  return {call.count, {call.random, call.random_source}, output(call, 0), output(call, 1)};
}

template <Inputs I>
SigningBatch signing_batch(const pqbatch_call& call, bool is_hedged) {
  return {call.count,
          is_hedged,
          {call.random, call.random_source},
          input(call, 0),
          messages_of<I>(call),
          output(call, 0),
          call.status};
}

template <Inputs I>
VerifyingBatch verifying_batch(const pqbatch_call& call) {
  constexpr std::size_t kSig = signature_input(I);
  return {call.count,
          input(call, 0),
          messages_of<I>(call),
          input(call, kSig),
          call.inputs[kSig].lengths,
          call.status};
}

}  // namespace pqbatch::plugin
