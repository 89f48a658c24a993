// The traits and launch knobs of the CUDA plug-ins. This needs no CUDA header.
#pragma once

#include "batching/gpu/limits.h"
#include "schemes/common/plugin.h"

namespace pqbatch::plugin {

// Tasks are numbered across items, so no batch size is special, and a few lanes keep checks short.
// The baseline is the card with one item, so a gain is batching's alone.
// Nothing here can test constant time on a card, so none is claimed.
constexpr Traits gpu_traits(std::uint32_t kind) {
#ifdef PQBATCH_CUDA_SHIM
  return {"cuda-shim", kind, 2, nullptr, nullptr, PQBATCH_EMULATED};
#else
  return {"cuda", kind, 4, nullptr, nullptr, 0};
#endif
}

constexpr pqbatch_knob kBlocksKnob =
    integer_knob("blocks", "the most blocks in a launch; 0 is automatic", 0, gpu::kMostBlocks, 0);
constexpr pqbatch_knob kThreadsKnob =
    integer_knob("threads", "threads in a block; 0 is automatic", 0, gpu::kMostThreads, 0);

}  // namespace pqbatch::plugin
