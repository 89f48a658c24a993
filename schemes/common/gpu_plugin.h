// What the CUDA plug-ins share: their traits, launch knobs, and the way that errors leave them.
#pragma once

#include <cstdio>
#include <exception>

#include "batching/gpu/pipeline.h"
#include "batching/gpu/shape.h"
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

// From the values of those two knobs.
inline gpu::Shape requested_shape(const std::int64_t* knobs) {
  return {static_cast<unsigned>(knobs[0]), static_cast<unsigned>(knobs[1])};
}

// The body of `create`. A State has a description of what it chose.
template <class State, class... Arguments>
int create_on_gpu(const pqbatch_setup& setup, void** state, const Arguments&... arguments) {
  const auto say = [&](const char* text) {
    std::snprintf(setup.reason, setup.reason_capacity, "%s", text);
  };
  try {
    const std::string& card = gpu::card().description;
    auto made = std::make_unique<State>(setup, arguments...);
    say((card + "; " + made->description()).c_str());
    *state = made.release();
    return PQBATCH_OK;
  } catch (const gpu::Unavailable& reason) {
    say(reason.what());
    return PQBATCH_UNAVAILABLE;
  } catch (const std::exception& error) {
    say(error.what());
    return PQBATCH_ERROR;
  }
}

template <class State>
void destroy_on_gpu(void* state) {
  delete static_cast<State*>(state);
}

// The body of `run`. The harness shows standard error when that fails.
inline int run_on_gpu(pqbatch_call& call, gpu::Pipeline& pipeline, gpu::Job& job) {
  try {
    call.device_ns = pipeline.run(job, call.count);
    return PQBATCH_OK;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return PQBATCH_ERROR;
  }
}

}  // namespace pqbatch::plugin
