// Describes the ML-KEM kernels to the harness. Compiled once for each plug-in, for the baseline
// CPU.
#include "schemes/common/kem_plugin.h"
#include "schemes/mlkem/kernels.h"

namespace pqbatch::mlkem {
namespace {

using plugin::input;
using plugin::output;

static_assert(kGoodKey == PQBATCH_OK && kBadKey == PQBATCH_REJECTED);

constexpr auto& kOffers = Offers<target::Isa>::kAll;

// One primitive of offer number N.
template <const Params& P, std::size_t N>
class Described {
 public:
  static constexpr pqbatch_implementation as(const char* primitive) {
    const plugin::Traits traits = plugin::traits_of(
        kOffers[N], PQBATCH_KIND_KEM, PQBATCH_CLAIMS_CONSTANT_TIME | PQBATCH_DECLASSIFIES);
    return plugin::implementation(primitive, traits, kOperations);
  }

 private:
  static constexpr const Kernels* kKernels = kOffers[N].variants[0];

  static int keygen(void* /*state*/, pqbatch_call* call) {
    kKernels->keygen(P, call->count, {call->random, call->random_source}, output(*call, 0),
                     output(*call, 1));
    return plugin::all_ok(*call);
  }

  static int encaps(void* /*state*/, pqbatch_call* call) {
    kKernels->encaps(P, call->count, {call->random, call->random_source}, input(*call, 0),
                     output(*call, 0), output(*call, 1), call->status);
    return PQBATCH_OK;
  }

  static int decaps(void* /*state*/, pqbatch_call* call) {
    kKernels->decaps(P, call->count, input(*call, 0), input(*call, 1), output(*call, 0),
                     call->status);
    return PQBATCH_OK;
  }

  template <auto Kernel>
  static int check(void* /*state*/, pqbatch_call* call) {
    (kKernels->*Kernel)(P, call->count, input(*call, 0), call->status);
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

template <std::size_t... N>
struct Implementations {
  static constexpr pqbatch_implementation kAll[] = {Described<kMlKem512, N>::as("ml-kem-512")...,
                                                    Described<kMlKem768, N>::as("ml-kem-768")...,
                                                    Described<kMlKem1024, N>::as("ml-kem-1024")...};
};

constexpr pqbatch_plugin kPlugin =
    plugin::describe_offers<Implementations>(std::make_index_sequence<std::size(kOffers)>{});

}  // namespace
}  // namespace pqbatch::mlkem

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::mlkem::kPlugin; }
