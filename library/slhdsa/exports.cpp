// SLH-DSA's sets, and the choice of code for each.
#include <iterator>

#include "library/signature/calls.h"
#include "library/slhdsa/include/pqbatch_slhdsa.h"
#include "library/stack_depths.h"
#include "schemes/slhdsa/kernels.h"

namespace pqbatch::library {
namespace {

using slhdsa::Family;
using slhdsa::Params;
namespace tables = slhdsa::tables;

struct Code {
  const char* name;
  const slhdsa::Table* table;
};

// In the order of slhdsa_sets in library/CMakeLists.txt, which is that of their stacks' bounds.
#ifdef __x86_64__
constexpr Code kCodes[] = {{"portable", &tables::Portable},
                           {"avx2", &tables::Avx2},
                           {"avx512", &tables::Avx512},
                           {"shani", &tables::ShaNi}};

// Eight lanes of AVX2 are slower than the SHA instructions, and sixteen of AVX-512 are faster.
std::size_t chosen_code(Family family) {
  const bool prefers_sha = family == Family::kSha2 && chosen_tier() != kAvx512;
  return prefers_sha && sha2_instructions() != Sha2::kNone ? 3 : chosen_tier();
}
#else
constexpr Code kCodes[] = {
    {"neon", &tables::Neon}, {"neon-sha2", &tables::NeonSha2}, {"neon-sha3", &tables::NeonSha512}};

std::size_t chosen_code(Family family) {
  if (chosen_tier() == kNeonSha3 && sha2_instructions() == Sha2::kSha512) {
    return 2;
  }
  return family == Family::kSha2 && sha2_instructions() != Sha2::kNone ? 1 : 0;
}
#endif

constexpr Params kSets[] = {slhdsa::k128s, slhdsa::k128f, slhdsa::k192s,
                            slhdsa::k192f, slhdsa::k256s, slhdsa::k256f};

// As library/signature/calls.h describes it.
struct Set {
  static constexpr std::size_t kSigningCoins = slhdsa::k256f.n;
  static constexpr std::size_t kKeygenCoins = 3 * kSigningCoins;
  static constexpr bool kTakesMu = false;

  static constexpr Set of(int number) {
    if (number < PQBATCH_SLHDSA_SHA2_128S || number > PQBATCH_SLHDSA_SHAKE_256F) {
      return {};
    }
    return {number < PQBATCH_SLHDSA_SHAKE_128S ? Family::kSha2 : Family::kShake,
            &kSets[(number - PQBATCH_SLHDSA_SHA2_128S) % std::size(kSets)]};
  }

  constexpr bool is_known() const { return params != nullptr; }

  constexpr Sizes sizes() const {
    const std::size_t n = params->n;
    return {2 * n, 4 * n, params->signature_bytes(), 3 * n};
  }

  std::size_t stack_bytes(Operation operation) const {
    const std::size_t kernels = chosen_code(family) * slhdsa::Table::kSize + place();
    return slhdsa::kJobStackBytes[kernels * kOperations + operation];
  }

  std::size_t place() const { return slhdsa::Table::place_of(family, params->n); }
  const Code& code() const { return kCodes[chosen_code(family)]; }
  const slhdsa::Kernels& kernels() const { return code().table->kernels[place()]; }

  void keygen(const KeygenBatch& batch) const { kernels().keygen(*params, batch); }
  void sign(const SigningBatch& batch) const { kernels().sign(*params, batch); }
  void verify(const VerifyingBatch& batch) const { kernels().verify(*params, batch); }

  Family family;
  const Params* params;
};

static_assert(offsetof(slhdsa::Kernels, sign) == kSign * sizeof(void*) &&
              offsetof(slhdsa::Kernels, verify) == kVerify * sizeof(void*));

constexpr bool header_agrees(int set = PQBATCH_SLHDSA_SHA2_128S) {
  const Sizes stated{PQBATCH_SLHDSA_PK_BYTES(set), PQBATCH_SLHDSA_SK_BYTES(set),
                     PQBATCH_SLHDSA_SIG_BYTES(set), PQBATCH_SLHDSA_SEED_BYTES(set)};
  return !Set::of(set).is_known() || (Set::of(set).sizes() == stated && header_agrees(set + 1));
}
static_assert(header_agrees());

}  // namespace
}  // namespace pqbatch::library

using pqbatch::library::Keys;
using Calls = pqbatch::library::SignatureCalls<pqbatch::library::Set>;

int pqbatch_slhdsa_keygen(int set, uint8_t* pk, uint8_t* sk, size_t n) {
  return Calls::keygen(set, pk, sk, n);
}

int pqbatch_slhdsa_keygen_from_seeds(int set, uint8_t* pk, uint8_t* sk, const uint8_t* seeds,
                                     size_t n) {
  return Calls::keygen_from_seeds(set, pk, sk, seeds, n);
}

int pqbatch_slhdsa_sign(int set, uint8_t* sig, int32_t* status, const pqbatch_message* messages,
                        const uint8_t* sk, size_t n, unsigned flags) {
  return Calls::sign(set, sig, status, messages, sk, Keys::kOneEach, n, flags);
}

int pqbatch_slhdsa_verify(int set, int32_t* status, const uint8_t* sig,
                          const pqbatch_message* messages, const uint8_t* pk, size_t n) {
  return Calls::verify(set, status, sig, messages, pk, Keys::kOneEach, n);
}

int pqbatch_slhdsa_sign_samekey(int set, uint8_t* sig, int32_t* status,
                                const pqbatch_message* messages, const uint8_t* sk, size_t n,
                                unsigned flags) {
  return Calls::sign(set, sig, status, messages, sk, Keys::kShared, n, flags);
}

int pqbatch_slhdsa_verify_samekey(int set, int32_t* status, const uint8_t* sig,
                                  const pqbatch_message* messages, const uint8_t* pk, size_t n) {
  return Calls::verify(set, status, sig, messages, pk, Keys::kShared, n);
}

const char* pqbatch_slhdsa_implementation(int set) {
  const auto chosen = pqbatch::library::Set::of(set);
  return chosen.is_known() ? chosen.code().name : nullptr;
}
