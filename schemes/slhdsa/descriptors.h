// The 24 primitives with their operations and fields, for any back end.
//
// A Backend<Family, Params> has the callbacks create, destroy, keygen, sign<Inputs, SameKey> and
// verify<Inputs>, and the constants kTraits and kKnobs, whose last must be kHedgedKnob.
#pragma once

#include "schemes/common/plugin.h"
#include "schemes/slhdsa/inputs.h"

namespace pqbatch::slhdsa {

constexpr pqbatch_knob kHedgedKnob =
    plugin::integer_knob("hedged", "1 draws n random bytes for each signature; 0 is deterministic",
                         0, 1, 1, PQBATCH_KNOB_CHANGES_OUTPUT);

template <template <Family, const Params&> class Backend, Standard S, Family F, const Params& Set>
struct Primitive {
  static constexpr Params kParams{Set.n, Set.d, Set.hp, Set.a, Set.k, S};
  using Code = Backend<F, kParams>;

  static constexpr pqbatch_field kPk = plugin::field("pk", 2 * Set.n);
  static constexpr pqbatch_field kSk = plugin::field("sk", 4 * Set.n, PQBATCH_FIELD_SECRET);
  static constexpr pqbatch_field kSharedSk =
      plugin::field("sk", 4 * Set.n, PQBATCH_FIELD_SECRET | PQBATCH_FIELD_SHARED);
  static constexpr pqbatch_field kMsg = plugin::field("msg", 0, PQBATCH_FIELD_VARIABLE);
  static constexpr pqbatch_field kContext = plugin::field("context", 0, PQBATCH_FIELD_VARIABLE);
  static constexpr pqbatch_field kDigest = plugin::field("digest", 0, PQBATCH_FIELD_VARIABLE);
  static constexpr pqbatch_field kOid = plugin::field("oid", kOidBytes);
  static constexpr pqbatch_field kAnySig =
      plugin::field("sig", Set.signature_bytes(), PQBATCH_FIELD_VARIABLE);

  static constexpr pqbatch_field kKeys[] = {kPk, kSk};
  static constexpr pqbatch_field kSig[] = {plugin::field("sig", Set.signature_bytes())};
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
      plugin::operation("keygen", {}, kKeys, Code::keygen),
      plugin::operation("sign", kSign, kSig, Code::template sign<Inputs::kPlain>),
      plugin::operation("verify", kVerify, {}, Code::template verify<Inputs::kPlain>),
      plugin::operation("sign-samekey", kSignSameKey, kSig,
                        Code::template sign<Inputs::kPlain, true>),
      plugin::operation("sign-context", kSignContext, kSig, Code::template sign<Inputs::kContext>,
                        kUntimed),
      plugin::operation("verify-context", kVerifyContext, {},
                        Code::template verify<Inputs::kContext>, kUntimed),
      plugin::operation("sign-prehash", kSignPreHash, kSig, Code::template sign<Inputs::kPreHash>,
                        kUntimed),
      plugin::operation("verify-prehash", kVerifyPreHash, {},
                        Code::template verify<Inputs::kPreHash>, kUntimed),
      plugin::operation("sign-internal", kSign, kSig, Code::template sign<Inputs::kInternal>,
                        kUntimed),
      plugin::operation("verify-internal", kVerify, {}, Code::template verify<Inputs::kInternal>,
                        kUntimed)};

  static constexpr pqbatch_implementation describe(const char* name) {
    pqbatch_implementation result =
        plugin::implementation(name, Code::kTraits, kOperations, Code::kKnobs);
    if (S == Standard::kSphincs31) {
      result.operation_count = kSphincsOperations;
      --result.knob_count;  // it is always hedged
    }
    result.create = Code::create;
    result.destroy = Code::destroy;
    return result;
  }
};

template <template <Family, const Params&> class Backend>
struct Implementations {
  template <Family F, const Params& Set>
  using SlhDsa = Primitive<Backend, Standard::kFips205, F, Set>;
  template <Family F, const Params& Set>
  using Sphincs = Primitive<Backend, Standard::kSphincs31, F, Set>;

  static constexpr pqbatch_implementation kAll[] = {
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
};

}  // namespace pqbatch::slhdsa
