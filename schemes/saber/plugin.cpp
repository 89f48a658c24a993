// Describes the Saber kernels to the harness. Compiled once for each plug-in, for the baseline CPU.
#include "schemes/common/kem_plugin.h"
#include "schemes/saber/kernels.h"

namespace pqbatch::saber {
namespace {

using plugin::input;
using plugin::output;

constexpr const char* kTechniqueNames[] = {"best", "paper"};
constexpr const char* kInterleaveNames[] = {"2", "4"};
constexpr pqbatch_knob kKnobs[] = {
    plugin::choice_knob("technique", "paper batches only the hashing, as SaberX4 and SaberX2 do",
                        kTechniqueNames),
    plugin::choice_knob("interleave", "items hashed at once; 4 adds two in the general registers",
                        kInterleaveNames)};

constexpr auto& kOffers = Offers<target::Isa>::kAll;

// One primitive of offer number N. With 1, 2 or 4 variants it has the first 0, 1 or 2 knobs, whose
// values are the bits of the variant's number.
template <class P, std::size_t N>
class Described {
 public:
  static constexpr pqbatch_implementation as(const char* primitive) {
    plugin::List<pqbatch_knob> knobs = kKnobs;
    knobs.size = kKnobCount;
    return plugin::implementation(
        primitive, plugin::traits_of(kOffers[N], PQBATCH_KIND_KEM, PQBATCH_CLAIMS_CONSTANT_TIME),
        kOperations, knobs);
  }

 private:
  static constexpr std::size_t kKnobCount = kOffers[N].variant_count / 2;

  static const Kernels& kernels(const pqbatch_call& call) {
    const std::int64_t variant =
        (kKnobCount > 0 ? call.knobs[0] : 0) + (kKnobCount > 1 ? 2 * call.knobs[1] : 0);
    return kOffers[N].variants[variant]->template kernels<P>();
  }

  static int keygen(void* /*state*/, pqbatch_call* call) {
    kernels(*call).keygen(call->count, {call->random, call->random_source}, output(*call, 0),
                          output(*call, 1));
    return plugin::all_ok(*call);
  }

  static int encaps(void* /*state*/, pqbatch_call* call) {
    kernels(*call).encaps(call->count, {call->random, call->random_source}, input(*call, 0),
                          output(*call, 0), output(*call, 1));
    return plugin::all_ok(*call);
  }

  static int decaps(void* /*state*/, pqbatch_call* call) {
    kernels(*call).decaps(call->count, input(*call, 0), input(*call, 1), output(*call, 0));
    return plugin::all_ok(*call);
  }

  // A shared key comes with stride 0, which is all that the kernels need to know.
  using F = plugin::KemFields<P::kPkBytes, P::kSkBytes, P::kCtBytes, kSeedBytes>;
  static constexpr pqbatch_operation kOperations[] = {
      plugin::operation("keygen", {}, F::kPkSk, keygen),
      plugin::operation("encaps", F::kPk, F::kCtSs, encaps),
      plugin::operation("decaps", F::kSkCt, F::kSs, decaps),
      plugin::operation("encaps-samekey", F::kSharedPk, F::kCtSs, encaps),
      plugin::operation("decaps-samekey", F::kSharedSkCt, F::kSs, decaps)};
};

template <std::size_t... N>
struct Implementations {
  static constexpr pqbatch_implementation kAll[] = {
      Described<LightSaber, N>::as("lightsaber")..., Described<Saber, N>::as("saber")...,
      Described<FireSaber, N>::as("firesaber")..., Described<SaberGost, N>::as("saber-gost")...};
};

constexpr pqbatch_plugin kPlugin =
    plugin::describe_offers<Implementations>(std::make_index_sequence<std::size(kOffers)>{});

}  // namespace
}  // namespace pqbatch::saber

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::saber::kPlugin; }
