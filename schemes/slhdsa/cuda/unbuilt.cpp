// What plugin.cpp would hold, for a build without nvcc.
#include "schemes/common/unbuilt.h"

#include "schemes/slhdsa/cuda/knobs.h"

namespace pqbatch::slhdsa::cuda {
namespace {

template <Family, const Params&>
struct Backend : TraitsAndKnobs {
  static constexpr auto create = plugin::unbuilt::create;
  static constexpr auto destroy = plugin::unbuilt::destroy;
  static constexpr auto keygen = plugin::unbuilt::run;
  template <Inputs>
  static constexpr auto sign = plugin::unbuilt::run;
  template <Inputs>
  static constexpr auto verify = plugin::unbuilt::run;
};

constexpr pqbatch_plugin kPlugin =
    plugin::describe(PQBATCH_COMPILER, PQBATCH_FLAGS, Implementations<Backend>::kAll);

}  // namespace
}  // namespace pqbatch::slhdsa::cuda

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::slhdsa::cuda::kPlugin; }
