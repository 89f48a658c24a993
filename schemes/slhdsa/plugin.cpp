// SLH-DSA and SPHINCS+ for one instruction set.
#include "batching/isa/target.h"
#include "schemes/slhdsa/descriptors.h"
#include "schemes/slhdsa/kernels.h"

namespace pqbatch::slhdsa {
namespace {

template <Family F, const Params& Set>
struct CpuBackend {
  static constexpr std::size_t kLanes =
      F == Family::kSha2 ? target::kLanes32 : target::kKeccakLanes;
  static constexpr plugin::Traits kTraits{
      target::kName, PQBATCH_KIND_SIGNATURE,
      kLanes,        target::kCpuFeatures,
      nullptr,       PQBATCH_CLAIMS_CONSTANT_TIME | PQBATCH_DECLASSIFIES};
  static constexpr pqbatch_knob kKnobs[] = {kHedgedKnob};

  static constexpr std::nullptr_t create = nullptr;
  static constexpr std::nullptr_t destroy = nullptr;

  static const Kernels& kernels() {
    return tables::PQBATCH_ISA_TAG.kernels[Table::place_of(F, Set.n)];
  }

  static int keygen(void* /*state*/, pqbatch_call* call) {
    kernels().keygen(Set, plugin::keygen_batch(*call));
    return plugin::all_ok(*call);
  }

  template <Inputs I>
  static int sign(void* /*state*/, pqbatch_call* call) {
    const bool is_hedged = Set.standard == Standard::kSphincs31 || call->knobs[0] != 0;
    kernels().sign(Set, plugin::signing_batch<I>(*call, is_hedged));
    return PQBATCH_OK;
  }

  template <Inputs I>
  static int verify(void* /*state*/, pqbatch_call* call) {
    kernels().verify(Set, plugin::verifying_batch<I>(*call));
    return PQBATCH_OK;
  }
};

constexpr pqbatch_plugin kPlugin =
    plugin::describe(PQBATCH_COMPILER, PQBATCH_FLAGS, Implementations<CpuBackend>::kAll);

}  // namespace
}  // namespace pqbatch::slhdsa

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::slhdsa::kPlugin; }
