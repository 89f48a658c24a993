#include "library/saber/operations.h"

#include "library/coins.h"
#include "library/saber/dispatch.h"
#include "library/saber/include/pqbatch_saber.h"
#include "library/stack.h"
#include "library/stack_depths.h"

namespace pqbatch::library {
namespace {

using P = saber::Saber;
constexpr std::size_t kSsBytes = saber::kSeedBytes;

static_assert(P::kPkBytes == PQBATCH_SABER_PK_BYTES && P::kSkBytes == PQBATCH_SABER_SK_BYTES &&
              P::kCtBytes == PQBATCH_SABER_CT_BYTES && kSsBytes == PQBATCH_SABER_SS_BYTES);

constexpr std::size_t kKeygenCoins = 3 * saber::kSeedBytes;
constexpr std::size_t kEncapsCoins = saber::kSeedBytes;
static_assert(kChunkItems * kKeygenCoins <= kuznyechik::kLongestRequest);

const saber::Kernels& kernels(Variant variant) {
  const saber::Implementation& implementation = *chosen_code().implementation;
  return variant == Variant::kGost ? implementation.gost : implementation.kernels<P>();
}

// The variant's generator is seeded anew in every call, so threads and forked children have no
// state to share.
template <std::size_t ItemBytes, class Job>
bool with_coins(Variant variant, std::size_t count, const Job& job) {
  if (variant == Variant::kSaber) {
    return for_each_chunk<ItemBytes>(count, fill_from_system, job);
  }
  std::uint8_t seed[kuznyechik::kSeedBytes];
  if (!fill_from_system(seed, sizeof seed)) {
    return false;
  }
  kuznyechik::Generator generator;
  kuznyechik::instantiate(generator, seed);
  const auto generate = [&](std::uint8_t* out, std::size_t length) {
    chosen_code().generate(generator, out, length);
    return true;
  };
  return for_each_chunk<ItemBytes>(count, generate, job);
}

// library/CMakeLists.txt bounds the stack of the kernels that are called here, by their places.
constexpr std::size_t kSlot = sizeof(void*);
static_assert(offsetof(saber::Implementation, of_rank[1].keygen) == 3 * kSlot &&
              offsetof(saber::Implementation, of_rank[1].decaps) == 5 * kSlot &&
              offsetof(saber::Implementation, gost.keygen) == 9 * kSlot);

std::size_t stack_bytes() { return saber::kJobStackBytes[chosen_tier()]; }

}  // namespace

bool keygen(Variant variant, std::size_t count, std::uint8_t* pk, std::uint8_t* sk) {
  const auto chunk = [&](std::size_t first, std::size_t items, Random random) {
    kernels(variant).keygen(items, random, OutRows{pk, P::kPkBytes}.from(first),
                            OutRows{sk, P::kSkBytes}.from(first));
  };
  if (run_and_wipe(stack_bytes(),
                   [&] { return with_coins<kKeygenCoins>(variant, count, chunk); })) {
    return true;
  }
  std::memset(pk, 0, count * P::kPkBytes);
  std::memset(sk, 0, count * P::kSkBytes);
  return false;
}

bool encaps(Variant variant, std::size_t count, std::uint8_t* ct, std::uint8_t* ss,
            const std::uint8_t* pk) {
  const auto chunk = [&](std::size_t first, std::size_t items, Random random) {
    kernels(variant).encaps(items, random, InRows{pk, P::kPkBytes}.from(first),
                            OutRows{ct, P::kCtBytes}.from(first),
                            OutRows{ss, kSsBytes}.from(first));
  };
  if (run_and_wipe(stack_bytes(),
                   [&] { return with_coins<kEncapsCoins>(variant, count, chunk); })) {
    return true;
  }
  std::memset(ct, 0, count * P::kCtBytes);
  std::memset(ss, 0, count * kSsBytes);
  return false;
}

void decaps(Variant variant, std::size_t count, std::uint8_t* ss, const std::uint8_t* ct,
            const std::uint8_t* sk) {
  run_and_wipe(stack_bytes(), [&] {
    kernels(variant).decaps(count, {sk, P::kSkBytes}, {ct, P::kCtBytes}, {ss, kSsBytes});
    return true;
  });
}

}  // namespace pqbatch::library
