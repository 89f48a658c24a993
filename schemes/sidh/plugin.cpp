// The descriptors of one back end, whose names and traits CMakeLists.txt defines.
#include "schemes/common/plugin.h"

#include <cstdio>
#include <exception>

#include "schemes/common/unbuilt.h"
#include "schemes/sidh/job.h"
#include "schemes/sidh/sizes.h"

namespace pqbatch::sidh {
namespace {

using plugin::field;
using plugin::List;
using plugin::operation;
using Operations = List<pqbatch_operation>;

// The largest batch of the quadratic method, whose n^2 products then take seconds.
constexpr std::size_t kMostQuadratic = 1024;
constexpr std::int64_t kMostRoundThreads = 64;

constexpr const char* kInversions[] = {"divsteps", "fermat", "gcd-vartime"};
constexpr const char* kConstantTimeInversions[] = {"divsteps", "fermat"};
constexpr const char* kInversionHelp = "how an element of Fp is inverted";
constexpr pqbatch_knob kFieldKnobs[] = {
    plugin::choice_knob("inversion", kInversionHelp, kInversions)};
[[maybe_unused]] constexpr pqbatch_knob kSchemeKnobs[] = {
    plugin::choice_knob("inversion", kInversionHelp, kConstantTimeInversions),
    plugin::integer_knob("batch_inversions", "1: each phase's inversions are one pb_inv", 0, 1, 1),
    plugin::integer_knob("round_threads", "threads that share the rounds of one signature", 1,
                         kMostRoundThreads, 1)};

// An implementation has the first Knobs of its list, and both lists begin with `inversion`.
template <MakeJob Make, std::size_t Knobs, Method Chosen>
int create(const pqbatch_setup* setup, void** state) {
  Options options{Chosen};
  if constexpr (Knobs > 0) {
    options.inversion = static_cast<Inversion>(setup->knobs[0]);
  }
  if constexpr (Knobs > 1) {
    options.method = setup->knobs[1] != 0 ? Method::kPbInv : Method::kSingle;
  }
  if constexpr (Knobs > 2) {
    options.round_threads = static_cast<std::size_t>(setup->knobs[2]);
  }
  try {
    *state = Make(*setup, options);
    return PQBATCH_OK;
  } catch (const std::exception& error) {
    std::snprintf(setup->reason, setup->reason_capacity, "no room for %zu items: %s",
                  setup->max_count, error.what());
    return PQBATCH_UNAVAILABLE;
  }
}

void destroy(void* state) { delete static_cast<Job*>(state); }

template <void (Job::*Step)(pqbatch_call&)>
int forward(void* state, pqbatch_call* call) {
  try {
    (static_cast<Job*>(state)->*Step)(*call);
    return PQBATCH_OK;
  } catch (const std::exception&) {  // no memory, or no thread
    return PQBATCH_ERROR;
  }
}

constexpr plugin::Run kRun = forward<&Job::run>;

// Converting to and from the field's own form is left off the clock.
constexpr pqbatch_operation field_operation(const char* name, List<pqbatch_field> inputs,
                                            List<pqbatch_field> outputs, std::uint32_t flags = 0,
                                            std::size_t max_batch = 0) {
  pqbatch_operation result = operation(name, inputs, outputs, kRun, flags);
  result.max_batch = max_batch;
  result.load = forward<&Job::load>;
  result.store = forward<&Job::store>;
  return result;
}

template <MakeJob Make, std::size_t Knobs, Method Chosen>
constexpr pqbatch_implementation implementation(const char* primitive, std::uint32_t kind,
                                                const char* name, const char* baseline,
                                                Operations operations, List<pqbatch_knob> knobs) {
  knobs.size = Knobs;
  pqbatch_implementation result = plugin::implementation(
      primitive, {name, kind, SIDH_LANES, PQBATCH_ISA_FEATURES, baseline, SIDH_FLAGS}, operations,
      knobs);
#ifdef PQBATCH_UNBUILT
  result.create = plugin::unbuilt::create;
#else
  result.create = create<Make, Knobs, Chosen>;
#endif
  result.destroy = destroy;
  return result;
}

template <class Prime>
struct FieldOperations {
  static constexpr pqbatch_field kA[] = {field("a", Prime::kBytes, PQBATCH_FIELD_SECRET)};
  static constexpr pqbatch_field kAB[] = {kA[0], field("b", Prime::kBytes, PQBATCH_FIELD_SECRET)};
  static constexpr pqbatch_field kProduct[] = {
      field("product", Prime::kBytes, PQBATCH_FIELD_SECRET)};
  static constexpr pqbatch_field kResult[] = {field("result", Prime::kBytes, PQBATCH_FIELD_SECRET)};
  static constexpr pqbatch_field kX[] = {field("x", 2 * Prime::kBytes, PQBATCH_FIELD_SECRET)};
  static constexpr pqbatch_field kInverse[] = {
      field("inverse", 2 * Prime::kBytes, PQBATCH_FIELD_SECRET)};

  static constexpr pqbatch_operation kMultiply[] = {field_operation("multiply", kAB, kProduct)};
  static constexpr pqbatch_operation kOthers[] = {
      field_operation("square", kA, kResult), field_operation("add", kAB, kResult),
      field_operation("invert", kA, kResult), field_operation("invert-group", kA, kResult)};
  // clang 14 deduces no bound for an operand of ?:.
  static constexpr pqbatch_operation kSingle[1] = {field_operation("invert", kX, kInverse)};
  static constexpr pqbatch_operation kQuadratic[1] = {
      field_operation("invert", kX, kInverse, PQBATCH_OPERATION_SHARES_WORK, kMostQuadratic)};
  static constexpr pqbatch_operation kLinear[1] = {
      field_operation("invert", kX, kInverse, PQBATCH_OPERATION_SHARES_WORK)};
};

template <class Prime>
struct IsogenyOperations {
  using Size = Sizes<Prime>;
  static constexpr std::uint32_t kSecret = PQBATCH_FIELD_SECRET;

  static constexpr pqbatch_field kKeysA[] = {field("pk_a", Size::kPublicKey),
                                             field("sk_a", Size::kScalarA, kSecret)};
  static constexpr pqbatch_field kKeysB[] = {field("pk_b", Size::kPublicKey),
                                             field("sk_b", Size::kScalarB, kSecret)};
  static constexpr pqbatch_field kAgreeA[] = {kKeysA[1], kKeysB[0]};
  static constexpr pqbatch_field kAgreeB[] = {kKeysB[1], kKeysA[0]};
  static constexpr pqbatch_field kJ[] = {field("ss", Size::kFp2, kSecret)};
  static constexpr pqbatch_operation kSidh[] = {
      operation("keygen-a", {}, kKeysA, kRun), operation("keygen-b", {}, kKeysB, kRun),
      operation("agree-a", kAgreeA, kJ, kRun), operation("agree-b", kAgreeB, kJ, kRun)};

  static constexpr pqbatch_field kPk[] = {field("pk", Size::kPublicKey)};
  static constexpr pqbatch_field kSs[] = {field("ss", Size::kMessage, kSecret)};
  static constexpr pqbatch_field kKemKeys[] = {kPk[0], field("sk", Size::kKemSecretKey, kSecret)};
  static constexpr pqbatch_field kCtSs[] = {field("ct", Size::kCiphertext), kSs[0]};
  static constexpr pqbatch_field kSkCt[] = {kKemKeys[1], kCtSs[0]};
  static constexpr pqbatch_operation kSike[] = {operation("keygen", {}, kKemKeys, kRun),
                                                operation("encaps", kPk, kCtSs, kRun),
                                                operation("decaps", kSkCt, kSs, kRun)};

  static constexpr pqbatch_field kSigningKeys[] = {kPk[0], field("sk", Size::kSigningKey, kSecret)};
  static constexpr pqbatch_field kSkMsg[] = {kSigningKeys[1],
                                             field("msg", 0, PQBATCH_FIELD_VARIABLE)};
  static constexpr pqbatch_field kSig[] = {field("sig", Size::kSignature)};
  static constexpr pqbatch_field kSigned[] = {
      kPk[0], kSkMsg[1], field("sig", Size::kSignature, PQBATCH_FIELD_VARIABLE)};
  static constexpr pqbatch_operation kYoo[] = {
      operation("keygen", {}, kSigningKeys, kRun),
      operation("sign", kSkMsg, kSig, kRun, PQBATCH_OPERATION_SLOW),
      operation("verify", kSigned, {}, kRun, PQBATCH_OPERATION_SLOW)};
};

// SIDH_SINGLE is the back end for one item, against which this one's batching gain is measured.
template <class Prime, std::size_t Knobs>
constexpr pqbatch_implementation arithmetic(const char* primitive, Operations operations) {
  return implementation<FieldJobs<Prime>::arithmetic, Knobs, Method::kSingle>(
      primitive, PQBATCH_KIND_MAP, SIDH_NAME, SIDH_SINGLE, operations, kFieldKnobs);
}

template <class Prime, Method Chosen>
constexpr pqbatch_implementation inversion(const char* primitive, const char* name) {
  using All = FieldOperations<Prime>;
  return implementation<FieldJobs<Prime>::inversion, SIDH_FIELD_KNOBS, Chosen>(
      primitive, PQBATCH_KIND_MAP, name, "single-" SIDH_SINGLE,
      Chosen == Method::kSingle      ? All::kSingle
      : Chosen == Method::kQuadratic ? All::kQuadratic
                                     : All::kLinear,
      kFieldKnobs);
}

#ifdef SIDH_SCHEME_NAME
template <MakeJob Make, std::size_t Knobs>
constexpr pqbatch_implementation scheme(const char* primitive, std::uint32_t kind,
                                        Operations operations) {
  return implementation<Make, Knobs, Method::kPbInv>(primitive, kind, SIDH_SCHEME_NAME, SIDH_SINGLE,
                                                     operations, kSchemeKnobs);
}
#endif

#define SIDH_FIELD(bits)                                                                         \
  arithmetic<P##bits, 0>("fpmul-p" #bits, FieldOperations<P##bits>::kMultiply),                  \
      arithmetic<P##bits, SIDH_FIELD_KNOBS>("fpops-p" #bits, FieldOperations<P##bits>::kOthers), \
      inversion<P##bits, Method::kSingle>("fp2inv-p" #bits, "single-" SIDH_NAME),                \
      inversion<P##bits, Method::kQuadratic>("fp2inv-p" #bits, "quadratic-" SIDH_NAME),          \
      inversion<P##bits, Method::kMontgomery>("fp2inv-p" #bits, "montgomery-" SIDH_NAME),        \
      inversion<P##bits, Method::kPbInv>("fp2inv-p" #bits, "pb_inv-" SIDH_NAME),
#define SIDH_EXCHANGES(bits)                                                        \
  scheme<IsogenyJobs<P##bits>::sidh, 2>("sidh-p" #bits, PQBATCH_KIND_KEY_AGREEMENT, \
                                        IsogenyOperations<P##bits>::kSidh),         \
      scheme<IsogenyJobs<P##bits>::sike, 2>("sike-p" #bits, PQBATCH_KIND_KEM,       \
                                            IsogenyOperations<P##bits>::kSike),
#define SIDH_SIGNATURE(bits)                                                    \
  scheme<SignatureJobs<P##bits>::yoo, 3>("yoo-p" #bits, PQBATCH_KIND_SIGNATURE, \
                                         IsogenyOperations<P##bits>::kYoo),

// clang-format off
constexpr pqbatch_implementation kImplementations[] = {
    SIDH_FOR_FIELD_PRIMES(SIDH_FIELD)
#ifdef SIDH_SCHEME_NAME
    SIDH_FOR_SIDH_PRIMES(SIDH_EXCHANGES)
    SIDH_FOR_SIGNATURE_PRIMES(SIDH_SIGNATURE)
#endif
};
// clang-format on

constexpr pqbatch_plugin kPlugin =
    plugin::describe(PQBATCH_COMPILER, PQBATCH_FLAGS, kImplementations);

}  // namespace
}  // namespace pqbatch::sidh

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::sidh::kPlugin; }
