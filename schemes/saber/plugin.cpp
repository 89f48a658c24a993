// Describes the Saber kernels to the harness. Compiled once for each plug-in, for the baseline CPU.
#include "schemes/common/plugin.h"

#include "schemes/saber/kernels.h"

namespace pqbatch::saber {
namespace {

using plugin::field;
using plugin::input;
using plugin::output;

constexpr const char* kTechniqueNames[] = {"best", "paper"};
constexpr pqbatch_knob kTechnique[] = {plugin::choice_knob(
    "technique", "paper: as in SaberX4, Toom-Cook products and no lanes but the items' hashes",
    kTechniqueNames)};

// One primitive of an implementation, which has one of Techniques for each value of the knob.
template <class P, const Implementation&... Techniques>
class Described {
 public:
  static constexpr pqbatch_implementation as(const char* primitive, const char* name,
                                             std::uint32_t lanes) {
    const plugin::Traits traits{name,
                                PQBATCH_KIND_KEM,
                                lanes,
                                SABER_CPU_FEATURES,
                                lanes > 1 ? "avx2" : nullptr,
                                PQBATCH_CLAIMS_CONSTANT_TIME};
    return kHasKnob ? plugin::implementation(primitive, traits, kOperations, kTechnique)
                    : plugin::implementation(primitive, traits, kOperations);
  }

 private:
  static constexpr bool kHasKnob = sizeof...(Techniques) > 1;

  static const Kernels& kernels(const pqbatch_call& call) {
    constexpr const Implementation* kChoices[] = {&Techniques...};
    return kChoices[kHasKnob ? call.knobs[0] : 0]->template kernels<P>();
  }

  static int keygen(void* /*state*/, pqbatch_call* call) {
    kernels(*call).keygen(call->count, {call->random, call->random_source}, output(*call, 0),
                          output(*call, 1));
    return plugin::all_ok(*call);
  }

  template <auto Kernel>
  static int encaps(void* /*state*/, pqbatch_call* call) {
    (kernels(*call).*Kernel)(call->count, {call->random, call->random_source}, input(*call, 0),
                             output(*call, 0), output(*call, 1));
    return plugin::all_ok(*call);
  }

  template <auto Kernel>
  static int decaps(void* /*state*/, pqbatch_call* call) {
    (kernels(*call).*Kernel)(call->count, input(*call, 0), input(*call, 1), output(*call, 0));
    return plugin::all_ok(*call);
  }

  static constexpr pqbatch_field kPk[] = {field("pk", P::kPkBytes)};
  static constexpr pqbatch_field kSharedPk[] = {field("pk", P::kPkBytes, PQBATCH_FIELD_SHARED)};
  static constexpr pqbatch_field kSs[] = {field("ss", kSeedBytes, PQBATCH_FIELD_SECRET)};
  static constexpr pqbatch_field kSk = field("sk", P::kSkBytes, PQBATCH_FIELD_SECRET);
  static constexpr pqbatch_field kCt = field("ct", P::kCtBytes);
  static constexpr pqbatch_field kPkSk[] = {kPk[0], kSk};
  static constexpr pqbatch_field kCtSs[] = {kCt, kSs[0]};
  static constexpr pqbatch_field kSkCt[] = {kSk, kCt};
  static constexpr pqbatch_field kSharedSkCt[] = {
      field("sk", P::kSkBytes, PQBATCH_FIELD_SECRET | PQBATCH_FIELD_SHARED), kCt};

  static constexpr pqbatch_operation kOperations[] = {
      plugin::operation("keygen", {}, kPkSk, keygen),
      plugin::operation("encaps", kPk, kCtSs, encaps<&Kernels::encaps>),
      plugin::operation("decaps", kSkCt, kSs, decaps<&Kernels::decaps>),
      plugin::operation("encaps-samekey", kSharedPk, kCtSs, encaps<&Kernels::encaps_samekey>),
      plugin::operation("decaps-samekey", kSharedSkCt, kSs, decaps<&Kernels::decaps_samekey>)};
};

#define SABER_ALL_SETS(name, lanes, ...)                             \
  Described<LightSaber, __VA_ARGS__>::as("lightsaber", name, lanes), \
      Described<Saber, __VA_ARGS__>::as("saber", name, lanes),       \
      Described<FireSaber, __VA_ARGS__>::as("firesaber", name, lanes)

constexpr pqbatch_implementation kImplementations[] = {
#if defined(SABER_AVX512)
    SABER_ALL_SETS("avx512-x8", 8, kAvx512X8),
#elif defined(SABER_AVX2)
    SABER_ALL_SETS("avx2", 1, kAvx2, kAvx2Paper),
    SABER_ALL_SETS("avx2-x4", 4, kAvx2X4, kAvx2X4Paper),
#else
    SABER_ALL_SETS("portable", 1, kPortable),
#endif
};

constexpr pqbatch_plugin kPlugin =
    plugin::describe(PQBATCH_COMPILER, PQBATCH_FLAGS, kImplementations);

}  // namespace
}  // namespace pqbatch::saber

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::saber::kPlugin; }
