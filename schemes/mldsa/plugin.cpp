// Describes the ML-DSA kernels to the harness. Compiled once for each plug-in, for the baseline
// CPU.
#include "schemes/common/offered_plugin.h"
#include "schemes/common/signature_plugin.h"
#include "schemes/mldsa/kernels.h"

namespace pqbatch::mldsa {
namespace {

using plugin::Inputs;

constexpr auto& kOffers = Offers<target::Isa>::kAll;

// Code for one item lacks the last, so that a baseline is never slowed by it.
constexpr pqbatch_knob kKnobs[] = {
    plugin::kHedgedKnob,
    plugin::integer_knob("refill",
                         "1 gives the lanes that signing leaves idle to the next item or a later "
                         "attempt; 0 leaves them idle",
                         0, 1, 1)};

// One primitive of offer number N.
template <const Params& P, std::size_t N>
class Described {
 public:
  static constexpr pqbatch_implementation as(const char* primitive) {
    const plugin::Traits traits = plugin::traits_of(
        kOffers[N], PQBATCH_KIND_SIGNATURE, PQBATCH_CLAIMS_CONSTANT_TIME | PQBATCH_DECLASSIFIES);
    pqbatch_implementation result = plugin::implementation(primitive, traits, kOperations, kKnobs);
    result.knob_count -= kIsBatched ? 0 : 1;
    return result;
  }

 private:
  static constexpr const Kernels* kKernels = kOffers[N].variants[0];
  static constexpr bool kIsBatched = kOffers[N].lanes > 1;

  static int keygen(void* /*state*/, pqbatch_call* call) {
    kKernels->keygen(P, plugin::keygen_batch(*call));
    return plugin::all_ok(*call);
  }

  template <Inputs I>
  static int sign(void* /*state*/, pqbatch_call* call) {
    kKernels->sign(P, plugin::signing_batch<I>(*call, call->knobs[0] != 0),
                   !kIsBatched || call->knobs[1] != 0);
    return PQBATCH_OK;
  }

  template <Inputs I>
  static int verify(void* /*state*/, pqbatch_call* call) {
    kKernels->verify(P, plugin::verifying_batch<I>(*call));
    return PQBATCH_OK;
  }

  using F = plugin::SignatureFields<P.pk_bytes(), P.sk_bytes(), P.sig_bytes()>;
  static constexpr pqbatch_field kMu = plugin::field("mu", kDigestBytes);
  static constexpr pqbatch_field kSignMu[] = {F::kSk, kMu};
  static constexpr pqbatch_field kVerifyMu[] = {F::kPk, kMu, F::kAnySig};

  static constexpr std::uint32_t kUntimed = PQBATCH_OPERATION_UNTIMED;
  static constexpr pqbatch_operation kOperations[] = {
      plugin::operation("keygen", {}, F::kKeys, keygen),
      plugin::operation("sign", F::kSign, F::kSig, sign<Inputs::kPlain>),
      plugin::operation("verify", F::kVerify, {}, verify<Inputs::kPlain>),
      plugin::operation("sign-samekey", F::kSignSameKey, F::kSig, sign<Inputs::kPlain>),
      plugin::operation("verify-samekey", F::kVerifySameKey, {}, verify<Inputs::kPlain>),
      plugin::operation("sign-context", F::kSignContext, F::kSig, sign<Inputs::kContext>, kUntimed),
      plugin::operation("verify-context", F::kVerifyContext, {}, verify<Inputs::kContext>,
                        kUntimed),
      plugin::operation("sign-prehash", F::kSignPreHash, F::kSig, sign<Inputs::kPreHash>, kUntimed),
      plugin::operation("verify-prehash", F::kVerifyPreHash, {}, verify<Inputs::kPreHash>,
                        kUntimed),
      plugin::operation("sign-internal", F::kSign, F::kSig, sign<Inputs::kInternal>, kUntimed),
      plugin::operation("verify-internal", F::kVerify, {}, verify<Inputs::kInternal>, kUntimed),
      plugin::operation("sign-mu", kSignMu, F::kSig, sign<Inputs::kMu>, kUntimed),
      plugin::operation("verify-mu", kVerifyMu, {}, verify<Inputs::kMu>, kUntimed)};
};

template <std::size_t... N>
struct Implementations {
  static constexpr pqbatch_implementation kAll[] = {Described<kMlDsa44, N>::as("ml-dsa-44")...,
                                                    Described<kMlDsa65, N>::as("ml-dsa-65")...,
                                                    Described<kMlDsa87, N>::as("ml-dsa-87")...};
};

constexpr pqbatch_plugin kPlugin =
    plugin::describe_offers<Implementations>(std::make_index_sequence<std::size(kOffers)>{});

}  // namespace
}  // namespace pqbatch::mldsa

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::mldsa::kPlugin; }
