// The descriptor of the operation `iterate`, on any processor. kernels.h describes its steps.
#pragma once

#include "schemes/common/plugin.h"

namespace pqbatch::hashes {

template <plugin::Run Iterate, std::size_t StateBytes, std::size_t ResultBytes>
struct IterateOperation {
  static constexpr pqbatch_field kState[] = {
      plugin::field("state", StateBytes, PQBATCH_FIELD_SECRET)};
  static constexpr pqbatch_field kResult[] = {plugin::field("result", ResultBytes)};
  static constexpr pqbatch_operation kOperations[] = {
      plugin::operation("iterate", kState, kResult, Iterate)};
};

}  // namespace pqbatch::hashes
