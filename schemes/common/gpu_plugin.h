// What the CUDA plug-ins share: the way that they start, and that errors leave them.
#pragma once

#include <cstdio>
#include <exception>

#include "batching/gpu/pipeline.h"
#include "batching/gpu/shape.h"
#include "schemes/common/gpu_descriptors.h"

namespace pqbatch::plugin {

// From the values of kBlocksKnob and kThreadsKnob.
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
