// The traits and knobs of every parameter set on a card. This needs no CUDA header.
#pragma once

#include "schemes/common/gpu_descriptors.h"
#include "schemes/slhdsa/descriptors.h"

namespace pqbatch::slhdsa::cuda {

// In the order of Level, after the first, and of Merge.
constexpr const char* kLevels[] = {"auto", "0", "1", "2", "3", "4"};
constexpr const char* kMerges[] = {"shared", "halving", "single"};

enum KnobIndex { kLevel, kMerge, kBlocks, kThreads, kHedged };

struct TraitsAndKnobs {
  static constexpr plugin::Traits kTraits = plugin::gpu_traits(PQBATCH_KIND_SIGNATURE);
  static constexpr pqbatch_knob kKnobs[] = {
      plugin::choice_knob(
          "level",
          "a thread takes 0: an operation, 1: a tree, 2: a node, 3: a chain, 4: part of a hash",
          kLevels),
      plugin::choice_knob(
          "merge", "how leaves become a root: in shared memory, a launch a height, or one thread",
          kMerges),
      plugin::kBlocksKnob, plugin::kThreadsKnob, kHedgedKnob};
};

}  // namespace pqbatch::slhdsa::cuda
