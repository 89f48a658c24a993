// The 24 primitives with their operations and fields, for any back end.
//
// A Backend<Family, Params> has the callbacks create, destroy, keygen, sign<Inputs> and
// verify<Inputs>, and the constants kTraits and kKnobs, whose last must be kHedgedKnob.
#pragma once

#include "schemes/common/signature_plugin.h"
#include "schemes/slhdsa/params.h"

namespace pqbatch::slhdsa {

using plugin::Inputs;
using plugin::kHedgedKnob;

template <template <Family, const Params&> class Backend, Standard S, Family F, const Params& Set>
struct Primitive {
  static constexpr Params kParams{Set.n, Set.d, Set.hp, Set.a, Set.k, S};
  using Code = Backend<F, kParams>;

  using Fields = plugin::SignatureFields<2 * Set.n, 4 * Set.n, Set.signature_bytes()>;
  // SPHINCS+ signs a message as it is.
  static constexpr Inputs kPlain = S == Standard::kFips205 ? Inputs::kPlain : Inputs::kInternal;

  static constexpr std::uint32_t kUntimed = PQBATCH_OPERATION_UNTIMED;
  static constexpr std::size_t kSphincsOperations = 4;  // the first four
  static constexpr pqbatch_operation kOperations[] = {
      plugin::operation("keygen", {}, Fields::kKeys, Code::keygen),
      plugin::operation("sign", Fields::kSign, Fields::kSig, Code::template sign<kPlain>),
      plugin::operation("verify", Fields::kVerify, {}, Code::template verify<kPlain>),
      plugin::operation("sign-samekey", Fields::kSignSameKey, Fields::kSig,
                        Code::template sign<kPlain>),
      plugin::operation("sign-context", Fields::kSignContext, Fields::kSig,
                        Code::template sign<Inputs::kContext>, kUntimed),
      plugin::operation("verify-context", Fields::kVerifyContext, {},
                        Code::template verify<Inputs::kContext>, kUntimed),
      plugin::operation("sign-prehash", Fields::kSignPreHash, Fields::kSig,
                        Code::template sign<Inputs::kPreHash>, kUntimed),
      plugin::operation("verify-prehash", Fields::kVerifyPreHash, {},
                        Code::template verify<Inputs::kPreHash>, kUntimed),
      plugin::operation("sign-internal", Fields::kSign, Fields::kSig,
                        Code::template sign<Inputs::kInternal>, kUntimed),
      plugin::operation("verify-internal", Fields::kVerify, {},
                        Code::template verify<Inputs::kInternal>, kUntimed)};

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
