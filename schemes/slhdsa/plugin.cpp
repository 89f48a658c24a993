// SLH-DSA and SPHINCS+ for one instruction set.
#include <cstdio>
#include <cstdlib>

#include "schemes/slhdsa/descriptors.h"
#include "schemes/slhdsa/kernels.h"

namespace pqbatch::slhdsa {
namespace {

template <Family F, const Params& Set>
struct CpuBackend {
  using Code = Kernels<target::Isa, F, Set.n>;

  static constexpr plugin::Traits kTraits{
      target::kName, PQBATCH_KIND_SIGNATURE,
      lanes_of(F),   target::kCpuFeatures,
      nullptr,       PQBATCH_CLAIMS_CONSTANT_TIME | PQBATCH_DECLASSIFIES};
  static constexpr pqbatch_knob kKnobs[] = {kHedgedKnob};

  static int create(const pqbatch_setup* setup, void** state) {
    *state = std::malloc(Code::scratch_bytes(Set));
    if (*state == nullptr) {
      std::snprintf(setup->reason, setup->reason_capacity, "out of memory");
      return PQBATCH_ERROR;
    }
    return PQBATCH_OK;
  }

  static void destroy(void* state) { std::free(state); }

  static int keygen(void* /*state*/, pqbatch_call* call) { return Code::keygen(Set, *call); }

  template <Inputs I, bool SameKey = false>
  static int sign(void* state, pqbatch_call* call) {
    return Code::sign(Set, *call, I, SameKey, state);
  }

  template <Inputs I>
  static int verify(void* /*state*/, pqbatch_call* call) {
    return Code::verify(Set, *call, I);
  }
};

constexpr pqbatch_plugin kPlugin =
    plugin::describe(PQBATCH_COMPILER, PQBATCH_FLAGS, Implementations<CpuBackend>::kAll);

}  // namespace
}  // namespace pqbatch::slhdsa

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::slhdsa::kPlugin; }
