// The descriptors of SLH-DSA and SPHINCS+ for one instruction set.
#include "schemes/common/plugin.h"

#include <cstdio>
#include <cstdlib>

#include "schemes/slhdsa/kernels.h"
#include "schemes/slhdsa/message.h"

namespace pqbatch::slhdsa {
namespace {

using plugin::field;
using plugin::operation;

constexpr pqbatch_knob kKnobs[] = {{sizeof(pqbatch_knob), PQBATCH_KNOB_CHANGES_OUTPUT, "hedged",
                                    "1 draws n random bytes for each signature; 0 is deterministic",
                                    nullptr, 0, 1, 1}};

template <Standard S, Family F, const Params& Set>
struct Primitive {
  static constexpr Params kParams{Set.n, Set.d, Set.hp, Set.a, Set.k, S};
  using Code = Kernels<target::Isa, F, Set.n>;

  static int create(const pqbatch_setup* setup, void** state) {
    *state = std::malloc(Code::scratch_bytes(kParams));
    if (*state == nullptr) {
      std::snprintf(setup->reason, setup->reason_capacity, "out of memory");
      return PQBATCH_ERROR;
    }
    return PQBATCH_OK;
  }

  static int keygen(void* /*state*/, pqbatch_call* call) { return Code::keygen(kParams, *call); }

  template <Inputs I, bool SameKey = false>
  static int sign(void* state, pqbatch_call* call) {
    return Code::sign(kParams, *call, I, SameKey, state);
  }

  template <Inputs I>
  static int verify(void* /*state*/, pqbatch_call* call) {
    return Code::verify(kParams, *call, I);
  }

  static constexpr pqbatch_field kPk = field("pk", 2 * Set.n);
  static constexpr pqbatch_field kSk = field("sk", 4 * Set.n, PQBATCH_FIELD_SECRET);
  static constexpr pqbatch_field kSharedSk =
      field("sk", 4 * Set.n, PQBATCH_FIELD_SECRET | PQBATCH_FIELD_SHARED);
  static constexpr pqbatch_field kMsg = field("msg", 0, PQBATCH_FIELD_VARIABLE);
  static constexpr pqbatch_field kContext = field("context", 0, PQBATCH_FIELD_VARIABLE);
  static constexpr pqbatch_field kDigest = field("digest", 0, PQBATCH_FIELD_VARIABLE);
  static constexpr pqbatch_field kOid = field("oid", kOidBytes);
  static constexpr pqbatch_field kAnySig =
      field("sig", Set.signature_bytes(), PQBATCH_FIELD_VARIABLE);

  static constexpr pqbatch_field kKeys[] = {kPk, kSk};
  static constexpr pqbatch_field kSig[] = {field("sig", Set.signature_bytes())};
  static constexpr pqbatch_field kSign[] = {kSk, kMsg};
  static constexpr pqbatch_field kSignSameKey[] = {kSharedSk, kMsg};
  static constexpr pqbatch_field kSignContext[] = {kSk, kMsg, kContext};
  static constexpr pqbatch_field kSignPreHash[] = {kSk, kDigest, kOid, kContext};
  static constexpr pqbatch_field kVerify[] = {kPk, kMsg, kAnySig};
  static constexpr pqbatch_field kVerifyContext[] = {kPk, kMsg, kContext, kAnySig};
  static constexpr pqbatch_field kVerifyPreHash[] = {kPk, kDigest, kOid, kContext, kAnySig};

  static constexpr std::uint32_t kUntimed = PQBATCH_OPERATION_UNTIMED;
  static constexpr std::size_t kSphincsOperations = 4;  // the first four
  static constexpr pqbatch_operation kOperations[] = {
      operation("keygen", {}, kKeys, keygen),
      operation("sign", kSign, kSig, sign<Inputs::kPlain>),
      operation("verify", kVerify, {}, verify<Inputs::kPlain>),
      operation("sign-samekey", kSignSameKey, kSig, sign<Inputs::kPlain, true>),
      operation("sign-context", kSignContext, kSig, sign<Inputs::kContext>, kUntimed),
      operation("verify-context", kVerifyContext, {}, verify<Inputs::kContext>, kUntimed),
      operation("sign-prehash", kSignPreHash, kSig, sign<Inputs::kPreHash>, kUntimed),
      operation("verify-prehash", kVerifyPreHash, {}, verify<Inputs::kPreHash>, kUntimed),
      operation("sign-internal", kSign, kSig, sign<Inputs::kInternal>, kUntimed),
      operation("verify-internal", kVerify, {}, verify<Inputs::kInternal>, kUntimed)};

  static constexpr pqbatch_implementation describe(const char* name) {
    constexpr plugin::Traits kTraits{target::kName, PQBATCH_KIND_SIGNATURE,
                                     lanes_of(F),   target::kCpuFeatures,
                                     nullptr,       PQBATCH_CLAIMS_CONSTANT_TIME};
    pqbatch_implementation result = plugin::implementation(name, kTraits, kOperations);
    if (S == Standard::kFips205) {
      result.knobs = kKnobs;
      result.knob_count = 1;
    } else {
      result.operation_count = kSphincsOperations;
    }
    result.create = create;
    result.destroy = std::free;
    return result;
  }
};

template <Family F, const Params& Set>
using SlhDsa = Primitive<Standard::kFips205, F, Set>;
template <Family F, const Params& Set>
using Sphincs = Primitive<Standard::kSphincs31, F, Set>;

constexpr pqbatch_implementation kImplementations[] = {
    SlhDsa<Family::kSha2, k128s>::describe("slh-dsa-sha2-128s"),
    SlhDsa<Family::kSha2, k128f>::describe("slh-dsa-sha2-128f"),
    SlhDsa<Family::kSha2, k192s>::describe("slh-dsa-sha2-192s"),
    SlhDsa<Family::kSha2, k192f>::describe("slh-dsa-sha2-192f"),
    SlhDsa<Family::kSha2, k256s>::describe("slh-dsa-sha2-256s"),
    SlhDsa<Family::kSha2, k256f>::describe("slh-dsa-sha2-256f"),
    Sphincs<Family::kSha2, k128s>::describe("sphincs-sha2-128s"),
    Sphincs<Family::kSha2, k128f>::describe("sphincs-sha2-128f"),
    Sphincs<Family::kSha2, k192s>::describe("sphincs-sha2-192s"),
    Sphincs<Family::kSha2, k192f>::describe("sphincs-sha2-192f"),
    Sphincs<Family::kSha2, k256s>::describe("sphincs-sha2-256s"),
    Sphincs<Family::kSha2, k256f>::describe("sphincs-sha2-256f"),
#if !PQBATCH_ISA_SHA256_ONLY
    SlhDsa<Family::kShake, k128s>::describe("slh-dsa-shake-128s"),
    SlhDsa<Family::kShake, k128f>::describe("slh-dsa-shake-128f"),
    SlhDsa<Family::kShake, k192s>::describe("slh-dsa-shake-192s"),
    SlhDsa<Family::kShake, k192f>::describe("slh-dsa-shake-192f"),
    SlhDsa<Family::kShake, k256s>::describe("slh-dsa-shake-256s"),
    SlhDsa<Family::kShake, k256f>::describe("slh-dsa-shake-256f"),
    Sphincs<Family::kShake, k128s>::describe("sphincs-shake-128s"),
    Sphincs<Family::kShake, k128f>::describe("sphincs-shake-128f"),
    Sphincs<Family::kShake, k192s>::describe("sphincs-shake-192s"),
    Sphincs<Family::kShake, k192f>::describe("sphincs-shake-192f"),
    Sphincs<Family::kShake, k256s>::describe("sphincs-shake-256s"),
    Sphincs<Family::kShake, k256f>::describe("sphincs-shake-256f"),
#endif
};

constexpr pqbatch_plugin kPlugin =
    plugin::describe(PQBATCH_COMPILER, PQBATCH_FLAGS, kImplementations);

}  // namespace
}  // namespace pqbatch::slhdsa

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::slhdsa::kPlugin; }
