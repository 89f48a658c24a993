// The block functions that a card has. Code supplies `create` for each, `destroy` and `run`.
#pragma once

#include "schemes/common/gpu_descriptors.h"
#include "schemes/hashes/iterate.h"

namespace pqbatch::hashes::cuda {

enum class Function { kSha256, kSha512, kKeccak };

template <class Code>
struct Implementations {
  static constexpr pqbatch_knob kKnobs[] = {plugin::kBlocksKnob, plugin::kThreadsKnob};

  template <Function F, std::size_t StateBytes, std::size_t ResultBytes>
  static constexpr pqbatch_implementation describe(const char* name) {
    pqbatch_implementation result = plugin::implementation(
        name, plugin::gpu_traits(PQBATCH_KIND_MAP),
        IterateOperation<Code::run, StateBytes, ResultBytes>::kOperations, kKnobs);
    result.create = Code::template create<F>;
    result.destroy = Code::destroy;
    return result;
  }

  static constexpr pqbatch_implementation kAll[] = {
      describe<Function::kSha256, 64, 32>("sha256-block"),
      describe<Function::kSha512, 128, 64>("sha512-block"),
      describe<Function::kKeccak, 200, 200>("keccak-f1600")};
};

}  // namespace pqbatch::hashes::cuda
