// Describes X25519 and the hybrid to the harness. Compiled once for each plug-in, for the baseline
// CPU.
#include "schemes/common/kem_plugin.h"
#include "schemes/x25519/hybrid.h"

namespace pqbatch::x25519 {
namespace {

using plugin::field;
using plugin::input;
using plugin::output;

constexpr const Hybrid& kCode = kHybrid<target::Isa>;

int curve_keygen(void* /*state*/, pqbatch_call* call) {
  keygen(kCode.curve, call->count, {call->random, call->random_source}, output(*call, 0),
         output(*call, 1));
  return plugin::all_ok(*call);
}

int curve_agree(void* /*state*/, pqbatch_call* call) {
  const OutRows ss = output(*call, 0);
  kCode.curve.agree(call->count, input(*call, 0), input(*call, 1), ss);
  for (std::size_t i = 0; i < call->count; ++i) {
    call->status[i] = is_of_small_order(ss[i]) ? PQBATCH_REJECTED : PQBATCH_OK;
  }
  return PQBATCH_OK;
}

// The items of a batch share an inversion.
constexpr pqbatch_operation operation(const char* name, plugin::List<pqbatch_field> inputs,
                                      plugin::List<pqbatch_field> outputs, plugin::Run run) {
  return plugin::operation(name, inputs, outputs, run, PQBATCH_OPERATION_SHARES_WORK);
}

// The two sides of a key agreement do the same here.
constexpr pqbatch_field kPkA = field("pk_a", kBytes);
constexpr pqbatch_field kPkB = field("pk_b", kBytes);
constexpr pqbatch_field kSkA = field("sk_a", kBytes, PQBATCH_FIELD_SECRET);
constexpr pqbatch_field kSkB = field("sk_b", kBytes, PQBATCH_FIELD_SECRET);
constexpr pqbatch_field kKeysOfA[] = {kPkA, kSkA};
constexpr pqbatch_field kKeysOfB[] = {kPkB, kSkB};
constexpr pqbatch_field kKnownToA[] = {kSkA, kPkB};
constexpr pqbatch_field kKnownToB[] = {kSkB, kPkA};
constexpr pqbatch_field kSs[] = {field("ss", kBytes, PQBATCH_FIELD_SECRET)};

[[maybe_unused]] constexpr pqbatch_operation kOfCurve[] = {
    operation("keygen-a", {}, kKeysOfA, curve_keygen),
    operation("keygen-b", {}, kKeysOfB, curve_keygen),
    operation("agree-a", kKnownToA, kSs, curve_agree),
    operation("agree-b", kKnownToB, kSs, curve_agree)};

static_assert(mlkem::kGoodKey == PQBATCH_OK && mlkem::kBadKey == PQBATCH_REJECTED);

int hybrid_keygen(void* /*state*/, pqbatch_call* call) {
  kCode.keygen(call->count, {call->random, call->random_source}, output(*call, 0),
               output(*call, 1));
  return plugin::all_ok(*call);
}

int hybrid_encaps(void* /*state*/, pqbatch_call* call) {
  kCode.encaps(call->count, {call->random, call->random_source}, input(*call, 0), output(*call, 0),
               output(*call, 1), call->status);
  return PQBATCH_OK;
}

int hybrid_decaps(void* /*state*/, pqbatch_call* call) {
  kCode.decaps(call->count, input(*call, 0), input(*call, 1), output(*call, 0), call->status);
  return PQBATCH_OK;
}

// A shared key comes with stride 0, which spares ML-KEM's half some work.
using F = plugin::KemFields<Hybrid::kPkBytes, Hybrid::kSkBytes, Hybrid::kCtBytes, Hybrid::kSsBytes>;
constexpr pqbatch_operation kOfHybrid[] = {
    operation("keygen", {}, F::kPkSk, hybrid_keygen),
    operation("encaps", F::kPk, F::kCtSs, hybrid_encaps),
    operation("decaps", F::kSkCt, F::kSs, hybrid_decaps),
    operation("encaps-samekey", F::kSharedPk, F::kCtSs, hybrid_encaps),
    operation("decaps-samekey", F::kSharedSkCt, F::kSs, hybrid_decaps)};

// Each has code of its own for a lone item, and so is its own baseline.
constexpr pqbatch_implementation described(const char* primitive, std::uint32_t kind,
                                           plugin::List<pqbatch_operation> operations) {
  constexpr std::uint32_t kFlags = PQBATCH_CLAIMS_CONSTANT_TIME | PQBATCH_DECLASSIFIES;
  return plugin::implementation(
      primitive, {kCode.name, kind, kCode.lanes, target::kCpuFeatures, nullptr, kFlags},
      operations);
}

constexpr pqbatch_implementation kImplementations[] = {
#ifndef X25519_BORROWS_PORTABLE
    described("x25519", PQBATCH_KIND_KEY_AGREEMENT, kOfCurve),
#endif
    described("x25519mlkem768", PQBATCH_KIND_KEM, kOfHybrid)};

constexpr pqbatch_plugin kPlugin =
    plugin::describe(PQBATCH_COMPILER, PQBATCH_FLAGS, kImplementations);

}  // namespace
}  // namespace pqbatch::x25519

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::x25519::kPlugin; }
