// What plugin.cpp would hold, for a build without nvcc.
#include "schemes/common/unbuilt.h"

#include "schemes/hashes/cuda/descriptors.h"

namespace pqbatch::hashes::cuda {
namespace {

struct Code {
  template <Function>
  static constexpr auto create = plugin::unbuilt::create;
  static constexpr auto destroy = plugin::unbuilt::destroy;
  static constexpr auto run = plugin::unbuilt::run;
};

constexpr pqbatch_plugin kPlugin =
    plugin::describe(PQBATCH_COMPILER, PQBATCH_FLAGS, Implementations<Code>::kAll);

}  // namespace
}  // namespace pqbatch::hashes::cuda

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::hashes::cuda::kPlugin; }
