// The hashes' block functions on a card: the raw rate that bounds a hash-based scheme there.
#include <cstring>

#include "schemes/common/gpu_plugin.h"
#include "schemes/hashes/cuda/descriptors.h"
#include "schemes/hashes/cuda/kernels.h"

namespace pqbatch::hashes::cuda {
namespace {

using Launch = void (*)(gpu::Shape, const gpu::Chunk&);

// An item is as much work as this many chains of 16 blocks, which chunks are sized for.
constexpr std::size_t kChainsPerItem = kIterations / 16;

class State : gpu::Job {
 public:
  State(const pqbatch_setup& setup, Launch launch)
      : launch_(launch),
        shape_(plugin::requested_shape(setup.knobs)),
        bytes_{setup.operation->inputs[0].size, setup.operation->outputs[0].size, 0},
        pipeline_(bytes_, setup.max_count, gpu::items_to_fill_card(kChainsPerItem)) {}

  std::string description() const {
    return shape_.fit(pipeline_.chunk_items()).description() + "; " + pipeline_.description();
  }

  static int run(void* state, pqbatch_call* call) {
    State& self = *static_cast<State*>(state);
    self.call_ = call;
    plugin::all_ok(*call);
    return plugin::run_on_gpu(*call, self.pipeline_, self);
  }

 private:
  void pack(gpu::Range items, std::uint8_t* input) override {
    const InRows states = plugin::input(*call_, 0).from(items.first);
    for (std::size_t i = 0; i < items.count; ++i) {
      std::memcpy(input + i * bytes_.input, states[i], bytes_.input);
    }
  }

  void launch(const gpu::Chunk& chunk) override { launch_(shape_, chunk); }

  void unpack(gpu::Range items, const std::uint8_t* output) override {
    const OutRows results = plugin::output(*call_, 0).from(items.first);
    for (std::size_t i = 0; i < items.count; ++i) {
      std::memcpy(results[i], output + i * bytes_.output, bytes_.output);
    }
  }

  Launch launch_;
  gpu::Shape shape_;
  gpu::Footprint bytes_;
  gpu::Pipeline pipeline_;
  const pqbatch_call* call_ = nullptr;
};

struct Code {
  template <Function F>
  static int create(const pqbatch_setup* setup, void** state) {
    constexpr Launch kKernel = F == Function::kSha256   ? launch_sha256
                               : F == Function::kSha512 ? launch_sha512
                                                        : launch_keccak;
    return plugin::create_on_gpu<State>(*setup, state, kKernel);
  }
  static constexpr auto destroy = plugin::destroy_on_gpu<State>;
  static constexpr auto run = State::run;
};

constexpr pqbatch_plugin kPlugin =
    plugin::describe(PQBATCH_COMPILER, PQBATCH_FLAGS, Implementations<Code>::kAll);

}  // namespace
}  // namespace pqbatch::hashes::cuda

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::hashes::cuda::kPlugin; }
