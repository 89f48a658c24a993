// Describes the ML-KEM kernels to the harness. Compiled once for each plug-in, for the baseline
// CPU.
#include "schemes/common/kem_plugin.h"
#include "schemes/mlkem/kernels.h"

namespace pqbatch::mlkem {
namespace {

using plugin::input;
using plugin::output;

static_assert(kGoodKey == PQBATCH_OK && kBadKey == PQBATCH_REJECTED);

// One primitive of an implementation.
template <const Params& P, const Kernels& K>
class Described {
 public:
  static constexpr pqbatch_implementation as(const char* primitive, const char* name,
                                             std::uint32_t lanes) {
    const plugin::Traits traits = plugin::kem_traits(
        name, lanes, MLKEM_CPU_FEATURES, PQBATCH_CLAIMS_CONSTANT_TIME | PQBATCH_DECLASSIFIES);
    return plugin::implementation(primitive, traits, kOperations);
  }

 private:
  static int keygen(void* /*state*/, pqbatch_call* call) {
    K.keygen(P, call->count, {call->random, call->random_source}, output(*call, 0),
             output(*call, 1));
    return plugin::all_ok(*call);
  }

  static int encaps(void* /*state*/, pqbatch_call* call) {
    K.encaps(P, call->count, {call->random, call->random_source}, input(*call, 0), output(*call, 0),
             output(*call, 1), call->status);
    return PQBATCH_OK;
  }

  static int decaps(void* /*state*/, pqbatch_call* call) {
    K.decaps(P, call->count, input(*call, 0), input(*call, 1), output(*call, 0), call->status);
    return PQBATCH_OK;
  }

  template <auto Kernel>
  static int check(void* /*state*/, pqbatch_call* call) {
    (K.*Kernel)(P, call->count, input(*call, 0), call->status);
    return PQBATCH_OK;
  }

  // A shared key comes with stride 0, which is all that the kernels need to know.
  using F = plugin::KemFields<P.ek_bytes(), P.dk_bytes(), P.ct_bytes(), kSeedBytes>;
  static constexpr pqbatch_operation kOperations[] = {
      plugin::operation("keygen", {}, F::kPkSk, keygen),
      plugin::operation("encaps", F::kPk, F::kCtSs, encaps),
      plugin::operation("decaps", F::kSkCt, F::kSs, decaps),
      plugin::operation("encaps-samekey", F::kSharedPk, F::kCtSs, encaps),
      plugin::operation("decaps-samekey", F::kSharedSkCt, F::kSs, decaps),
      plugin::operation("check-pk", F::kPk, {}, check<&Kernels::check_ek>,
                        PQBATCH_OPERATION_UNTIMED),
      plugin::operation("check-sk", F::kSk, {}, check<&Kernels::check_dk>,
                        PQBATCH_OPERATION_UNTIMED)};
};

#define MLKEM_ALL_SETS(name, lanes, kernels)                        \
  Described<kMlKem512, kernels>::as("ml-kem-512", name, lanes),     \
      Described<kMlKem768, kernels>::as("ml-kem-768", name, lanes), \
      Described<kMlKem1024, kernels>::as("ml-kem-1024", name, lanes)

constexpr pqbatch_implementation kImplementations[] = {
#if defined(MLKEM_AVX512)
    MLKEM_ALL_SETS("avx512-x8", 8, kAvx512X8),
#elif defined(MLKEM_AVX2)
    MLKEM_ALL_SETS("avx2", 1, kAvx2),
    MLKEM_ALL_SETS("avx2-x4", 4, kAvx2X4),
#elif defined(MLKEM_NEON_SHA3)
    MLKEM_ALL_SETS("neon-sha3-x2", 2, kNeonSha3X2),
#elif defined(MLKEM_NEON)
    MLKEM_ALL_SETS("neon", 1, kNeon),
    MLKEM_ALL_SETS("neon-x2", 2, kNeonX2),
#else
    MLKEM_ALL_SETS("portable", 1, kPortable),
#endif
};

constexpr pqbatch_plugin kPlugin =
    plugin::describe(PQBATCH_COMPILER, PQBATCH_FLAGS, kImplementations);

}  // namespace
}  // namespace pqbatch::mlkem

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::mlkem::kPlugin; }
