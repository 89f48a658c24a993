// SLH-DSA and SPHINCS+ on a card.
#include <string_view>

#include "schemes/common/gpu_plugin.h"
#include "schemes/slhdsa/cuda/job.h"
#include "schemes/slhdsa/cuda/knobs.h"

namespace pqbatch::slhdsa::cuda {
namespace {

Plan plan_for(const pqbatch_setup& setup, const Params& params) {
  const std::string_view name = setup.operation->name;
  const Operation operation = name == "keygen"              ? Operation::kKeygen
                              : name.substr(0, 4) == "sign" ? Operation::kSign
                                                            : Operation::kVerify;
  std::optional<Level> level;
  if (setup.knobs[kLevel] != 0) {
    level = static_cast<Level>(setup.knobs[kLevel] - 1);
  }
  return make_plan(params, operation, level, static_cast<Merge>(setup.knobs[kMerge]),
                   plugin::requested_shape(setup.knobs + kBlocks), setup.max_count);
}

class State {
 public:
  State(const pqbatch_setup& setup, const Params& params, Kernels kernels)
      : plan_(plan_for(setup, params)),
        kernels_(kernels),
        hedged_(params.standard == Standard::kSphincs31 || setup.knobs[kHedged] != 0),
        pipeline_(Job::footprint(plan_, kernels), setup.max_count, wanted_items(plan_)) {}

  std::string description() const {
    return describe(plan_, pipeline_.chunk_items()) + "; " + pipeline_.description();
  }

  // The plan says which operation this is.
  static int run(void* state, pqbatch_call& call, Inputs inputs) {
    State& self = *static_cast<State*>(state);
    Job job(self.plan_, self.kernels_, call, inputs, self.hedged_);
    return plugin::run_on_gpu(call, self.pipeline_, job);
  }

 private:
  Plan plan_;
  Kernels kernels_;
  bool hedged_;
  gpu::Pipeline pipeline_;
};

template <Family F, const Params& Set>
struct Backend : TraitsAndKnobs {
  static int create(const pqbatch_setup* setup, void** state) {
    return plugin::create_on_gpu<State>(*setup, state, Set, kernels<F, Set.n>());
  }

  static void destroy(void* state) { plugin::destroy_on_gpu<State>(state); }

  static int keygen(void* state, pqbatch_call* call) {
    return State::run(state, *call, Inputs::kPlain);
  }

  // A shared key is a column of stride 0, and saves nothing here.
  template <Inputs I>
  static int sign(void* state, pqbatch_call* call) {
    return State::run(state, *call, I);
  }

  template <Inputs I>
  static int verify(void* state, pqbatch_call* call) {
    return State::run(state, *call, I);
  }
};

constexpr pqbatch_plugin kPlugin =
    plugin::describe(PQBATCH_COMPILER, PQBATCH_FLAGS, Implementations<Backend>::kAll);

}  // namespace
}  // namespace pqbatch::slhdsa::cuda

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::slhdsa::cuda::kPlugin; }
