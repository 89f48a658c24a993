// ML-DSA's sets, and the choice of code for them.
#include "library/mldsa/include/pqbatch_mldsa.h"
#include "library/offers.h"
#include "library/signature/calls.h"
#include "library/stack_depths.h"
#include "schemes/mldsa/kernels.h"

namespace pqbatch::library {
namespace {

// As library/signature/calls.h describes it.
struct Set {
  static constexpr std::size_t kKeygenCoins = mldsa::kSeedBytes;
  static constexpr std::size_t kSigningCoins = mldsa::kSeedBytes;
  static constexpr bool kTakesMu = true;
  static_assert(kMuBytes == mldsa::kDigestBytes);

  static constexpr Set of(int number) {
    switch (number) {
      case 44:
        return {&mldsa::kMlDsa44};
      case 65:
        return {&mldsa::kMlDsa65};
      case 87:
        return {&mldsa::kMlDsa87};
      default:
        return {};
    }
  }

  constexpr bool is_known() const { return params != nullptr; }

  constexpr Sizes sizes() const {
    return {params->pk_bytes(), params->sk_bytes(), params->sig_bytes(), mldsa::kSeedBytes};
  }

  static std::size_t stack_bytes(Operation operation) {
    return mldsa::kJobStackBytes[std::size_t{kOperations} * chosen_tier() + operation];
  }

  static const mldsa::Kernels& kernels() { return *chosen_offer<mldsa::Offers>().variants[0]; }

  void keygen(const KeygenBatch& batch) const { kernels().keygen(*params, batch); }
  void sign(const SigningBatch& batch) const { kernels().sign(*params, batch, /*refills=*/true); }
  void verify(const VerifyingBatch& batch) const { kernels().verify(*params, batch); }

  const mldsa::Params* params;
};

static_assert(offsetof(mldsa::Kernels, sign) == kSign * sizeof(void*) &&
              offsetof(mldsa::Kernels, verify) == kVerify * sizeof(void*));

constexpr bool header_agrees(int set) {
  return Set::of(set).is_known() &&
         Set::of(set).sizes() == Sizes{PQBATCH_MLDSA_PK_BYTES(set), PQBATCH_MLDSA_SK_BYTES(set),
                                       PQBATCH_MLDSA_SIG_BYTES(set), PQBATCH_MLDSA_SEED_BYTES};
}
static_assert(header_agrees(44) && header_agrees(65) && header_agrees(87));

}  // namespace
}  // namespace pqbatch::library

using pqbatch::library::Keys;
using Calls = pqbatch::library::SignatureCalls<pqbatch::library::Set>;

int pqbatch_mldsa_keygen(int set, uint8_t* pk, uint8_t* sk, size_t n) {
  return Calls::keygen(set, pk, sk, n);
}

int pqbatch_mldsa_keygen_from_seeds(int set, uint8_t* pk, uint8_t* sk, const uint8_t* seeds,
                                    size_t n) {
  return Calls::keygen_from_seeds(set, pk, sk, seeds, n);
}

int pqbatch_mldsa_sign(int set, uint8_t* sig, int32_t* status, const pqbatch_message* messages,
                       const uint8_t* sk, size_t n, unsigned flags) {
  return Calls::sign(set, sig, status, messages, sk, Keys::kOneEach, n, flags);
}

int pqbatch_mldsa_verify(int set, int32_t* status, const uint8_t* sig,
                         const pqbatch_message* messages, const uint8_t* pk, size_t n) {
  return Calls::verify(set, status, sig, messages, pk, Keys::kOneEach, n);
}

int pqbatch_mldsa_sign_samekey(int set, uint8_t* sig, int32_t* status,
                               const pqbatch_message* messages, const uint8_t* sk, size_t n,
                               unsigned flags) {
  return Calls::sign(set, sig, status, messages, sk, Keys::kShared, n, flags);
}

int pqbatch_mldsa_verify_samekey(int set, int32_t* status, const uint8_t* sig,
                                 const pqbatch_message* messages, const uint8_t* pk, size_t n) {
  return Calls::verify(set, status, sig, messages, pk, Keys::kShared, n);
}

const char* pqbatch_mldsa_implementation() {
  return pqbatch::library::chosen_offer<pqbatch::mldsa::Offers>().name;
}
