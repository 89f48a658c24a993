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
    plugin::choice_knob("technique",
                        "paper: as in SaberX4 or SaberX2, with no lanes but the items' hashes",
                        kTechniqueNames),
    plugin::choice_knob("interleave", "items hashed at once; 4 adds two in the general registers",
                        kInterleaveNames)};

// One primitive of an implementation. With 1, 2 or 4 Variants it has the first 0, 1 or 2 knobs,
// whose values are the bits of the variant's number.
template <class P, const Implementation&... Variants>
class Described {
 public:
  static constexpr pqbatch_implementation as(const char* primitive, const char* name,
                                             std::uint32_t lanes) {
    const plugin::Traits traits =
        plugin::kem_traits(name, lanes, SABER_CPU_FEATURES, PQBATCH_CLAIMS_CONSTANT_TIME);
    plugin::List<pqbatch_knob> knobs = kKnobs;
    knobs.size = kKnobCount;
    return plugin::implementation(primitive, traits, kOperations, knobs);
  }

 private:
  static constexpr std::size_t kKnobCount = sizeof...(Variants) / 2;

  static const Kernels& kernels(const pqbatch_call& call) {
    constexpr const Implementation* kVariants[] = {&Variants...};
    const std::int64_t variant =
        (kKnobCount > 0 ? call.knobs[0] : 0) + (kKnobCount > 1 ? 2 * call.knobs[1] : 0);
    return kVariants[variant]->template kernels<P>();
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

  using F = plugin::KemFields<P::kPkBytes, P::kSkBytes, P::kCtBytes, kSeedBytes>;
  static constexpr pqbatch_operation kOperations[] = {
      plugin::operation("keygen", {}, F::kPkSk, keygen),
      plugin::operation("encaps", F::kPk, F::kCtSs, encaps<&Kernels::encaps>),
      plugin::operation("decaps", F::kSkCt, F::kSs, decaps<&Kernels::decaps>),
      plugin::operation("encaps-samekey", F::kSharedPk, F::kCtSs, encaps<&Kernels::encaps_samekey>),
      plugin::operation("decaps-samekey", F::kSharedSkCt, F::kSs,
                        decaps<&Kernels::decaps_samekey>)};
};

#define SABER_ALL_SETS(name, lanes, ...)                               \
  Described<LightSaber, __VA_ARGS__>::as("lightsaber", name, lanes),   \
      Described<Saber, __VA_ARGS__>::as("saber", name, lanes),         \
      Described<FireSaber, __VA_ARGS__>::as("firesaber", name, lanes), \
      Described<SaberGost, __VA_ARGS__>::as("saber-gost", name, lanes)

constexpr pqbatch_implementation kImplementations[] = {
#if defined(SABER_AVX512)
    SABER_ALL_SETS("avx512-x8", 8, kAvx512X8),
#elif defined(SABER_AVX2)
    SABER_ALL_SETS("avx2", 1, kAvx2, kAvx2Paper),
    SABER_ALL_SETS("avx2-x4", 4, kAvx2X4, kAvx2X4Paper),
#elif defined(SABER_NEON_SHA3)
    SABER_ALL_SETS("neon-sha3-x2", 2, kNeonSha3X2),
#elif defined(SABER_NEON)
    SABER_ALL_SETS("neon", 1, kNeon, kNeonPaper),
    SABER_ALL_SETS("neon-x2", 2, kNeonX2, kNeonX2Paper, kNeonX4, kNeonX4Paper),
#else
    SABER_ALL_SETS("portable", 1, kPortable),
#endif
};

constexpr pqbatch_plugin kPlugin =
    plugin::describe(PQBATCH_COMPILER, PQBATCH_FLAGS, kImplementations);

}  // namespace
}  // namespace pqbatch::saber

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::saber::kPlugin; }
