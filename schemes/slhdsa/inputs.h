// Reads messages and signatures from the columns of a call.
#pragma once

#include "schemes/common/plugin.h"
#include "schemes/slhdsa/message.h"
#include "schemes/slhdsa/params.h"

namespace pqbatch::slhdsa {

// The inputs that make up the message. They follow the key, and a signature comes last.
enum class Inputs {
  kPlain,     // msg: the pure interface with no context, or in SPHINCS+ the message as it is
  kContext,   // msg context
  kPreHash,   // digest oid context
  kInternal,  // msg
};

PQBATCH_INLINE Bytes variable_input(const pqbatch_call& call, std::size_t index, std::size_t item) {
  return {plugin::input(call, index)[item], call.inputs[index].lengths[item]};
}

PQBATCH_INLINE Message message_of(const Params& params, const pqbatch_call& call, Inputs inputs,
                                  std::size_t item) {
  const Bytes body = variable_input(call, 1, item);
  if (inputs == Inputs::kContext) {
    return {Interface::kPure, body, variable_input(call, 2, item), {}};
  }
  if (inputs == Inputs::kPreHash) {
    const Bytes oid{plugin::input(call, 2)[item], kOidBytes};
    return {Interface::kPreHash, body, variable_input(call, 3, item), oid};
  }
  const bool pure = inputs == Inputs::kPlain && params.standard == Standard::kFips205;
  return {pure ? Interface::kPure : Interface::kInternal, body, {}, {}};
}

PQBATCH_INLINE std::size_t signature_input(Inputs inputs) {
  return inputs == Inputs::kPreHash ? 4 : inputs == Inputs::kContext ? 3 : 2;
}

}  // namespace pqbatch::slhdsa
