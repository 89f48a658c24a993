// ML-KEM's kernels with what they leave to their caller: the choice of code, the check of the
// arguments, randomness, and wiping the stack.
#include <algorithm>
#include <climits>

#include "library/buffers.h"
#include "library/coins.h"
#include "library/mlkem/include/pqbatch_mlkem.h"
#include "library/offers.h"
#include "library/stack.h"
#include "library/stack_depths.h"
#include "schemes/mlkem/kernels.h"

namespace pqbatch::library {
namespace {

using mlkem::Kernels;
using mlkem::Params;

constexpr std::size_t kSs = PQBATCH_MLKEM_SS_BYTES;
constexpr std::size_t kSeed = PQBATCH_MLKEM_SEED_BYTES;
constexpr std::size_t kStatus = sizeof(std::int32_t);

constexpr const Params* params_of(int set) {
  return set == 512    ? &mlkem::kMlKem512
         : set == 768  ? &mlkem::kMlKem768
         : set == 1024 ? &mlkem::kMlKem1024
                       : nullptr;
}

constexpr bool header_agrees(int set) {
  return params_of(set)->ek_bytes() == PQBATCH_MLKEM_EK_BYTES(set) &&
         params_of(set)->dk_bytes() == PQBATCH_MLKEM_DK_BYTES(set) &&
         params_of(set)->ct_bytes() == PQBATCH_MLKEM_CT_BYTES(set);
}
static_assert(header_agrees(512) && header_agrees(768) && header_agrees(1024));
static_assert(mlkem::kGoodKey == 0 && mlkem::kBadKey == PQBATCH_MLKEM_BAD_KEY);

const Kernels& chosen_kernels() { return *chosen_offer<mlkem::Offers>().variants[0]; }

// Returns call(parameters), unless the set or the count already settles the result.
template <class Call>
int with_params(int set, std::size_t n, const Call& call) {
  const Params* const params = params_of(set);
  if (params == nullptr || n > INT_MAX) {
    return PQBATCH_MLKEM_BAD_ARGUMENT;
  }
  return n == 0 ? 0 : call(*params);
}

int result_of(const std::int32_t* status, std::size_t n) {
  return std::count(status, status + n, mlkem::kBadKey) == 0 ? 0 : PQBATCH_MLKEM_BAD_KEY;
}

// Calls job(kernels), for one that needs no randomness.
template <class Job>
void run(const Job& job) {
  run_and_wipe(mlkem::kJobStackBytes[chosen_tier()], [&] {
    job(chosen_kernels());
    return true;
  });
}

// Calls job(first item, items, their randomness) for each chunk, and says whether all had theirs.
template <std::size_t ItemBytes, class Job>
bool run_with_coins(std::size_t n, const Job& job) {
  return run_and_wipe(mlkem::kJobStackBytes[chosen_tier()],
                      [&] { return for_each_chunk<ItemBytes>(n, fill_from_system, job); });
}

int keygen(const Params& p, std::uint8_t* ek, std::uint8_t* dk, std::size_t n) {
  if (!usable(2, {{ek, n * p.ek_bytes()}, {dk, n * p.dk_bytes()}})) {
    return PQBATCH_MLKEM_BAD_ARGUMENT;
  }
  if (run_with_coins<kSeed>(n, [&](std::size_t first, std::size_t items, Random random) {
        chosen_kernels().keygen(p, items, random, OutRows{ek, p.ek_bytes()}.from(first),
                                OutRows{dk, p.dk_bytes()}.from(first));
      })) {
    return 0;
  }
  std::memset(ek, 0, n * p.ek_bytes());
  std::memset(dk, 0, n * p.dk_bytes());
  return PQBATCH_MLKEM_NO_RANDOMNESS;
}

int keygen_from_seeds(const Params& p, std::uint8_t* ek, std::uint8_t* dk, InRows seeds,
                      std::size_t n) {
  if (!usable(2, {{ek, n * p.ek_bytes()}, {dk, n * p.dk_bytes()}, {seeds.data, n * kSeed}})) {
    return PQBATCH_MLKEM_BAD_ARGUMENT;
  }
  run([&](const Kernels& kernels) {
    kernels.keygen(p, n, from_seeds(seeds), {ek, p.ek_bytes()}, {dk, p.dk_bytes()});
  });
  return 0;
}

// `keys` is n, or 1 for a key that all items share.
int encaps(const Params& p, std::uint8_t* ct, std::uint8_t* ss, std::int32_t* status,
           const std::uint8_t* ek, std::size_t keys, std::size_t n) {
  if (!usable(3, {{ct, n * p.ct_bytes()},
                  {ss, n * kSs},
                  {status, n * kStatus},
                  {ek, keys * p.ek_bytes()}})) {
    return PQBATCH_MLKEM_BAD_ARGUMENT;
  }
  const InRows key_rows{ek, keys == 1 ? 0 : p.ek_bytes()};
  if (run_with_coins<mlkem::kSeedBytes>(
          n, [&](std::size_t first, std::size_t items, Random random) {
            chosen_kernels().encaps(p, items, random, key_rows.from(first),
                                    OutRows{ct, p.ct_bytes()}.from(first),
                                    OutRows{ss, kSs}.from(first), status + first);
          })) {
    return result_of(status, n);
  }
  std::memset(ct, 0, n * p.ct_bytes());
  std::memset(ss, 0, n * kSs);
  std::fill_n(status, n, PQBATCH_MLKEM_NO_RANDOMNESS);
  return PQBATCH_MLKEM_NO_RANDOMNESS;
}

int decaps(const Params& p, std::uint8_t* ss, std::int32_t* status, const std::uint8_t* ct,
           const std::uint8_t* dk, std::size_t keys, std::size_t n) {
  if (!usable(2, {{ss, n * kSs},
                  {status, n * kStatus},
                  {ct, n * p.ct_bytes()},
                  {dk, keys * p.dk_bytes()}})) {
    return PQBATCH_MLKEM_BAD_ARGUMENT;
  }
  run([&](const Kernels& kernels) {
    kernels.decaps(p, n, {dk, keys == 1 ? 0 : p.dk_bytes()}, {ct, p.ct_bytes()}, {ss, kSs}, status);
  });
  return result_of(status, n);
}

template <auto Check>
int check(const Params& p, std::int32_t* status, InRows keys, std::size_t n) {
  if (!usable(1, {{status, n * kStatus}, {keys.data, n * keys.stride}})) {
    return PQBATCH_MLKEM_BAD_ARGUMENT;
  }
  run([&](const Kernels& kernels) { (kernels.*Check)(p, n, keys, status); });
  return result_of(status, n);
}

}  // namespace
}  // namespace pqbatch::library

using namespace pqbatch::library;

int pqbatch_mlkem_keygen(int set, uint8_t* ek, uint8_t* dk, size_t n) {
  return with_params(set, n, [&](const Params& p) { return keygen(p, ek, dk, n); });
}

int pqbatch_mlkem_keygen_from_seeds(int set, uint8_t* ek, uint8_t* dk, const uint8_t* seeds,
                                    size_t n) {
  return with_params(
      set, n, [&](const Params& p) { return keygen_from_seeds(p, ek, dk, {seeds, kSeed}, n); });
}

int pqbatch_mlkem_encaps(int set, uint8_t* ct, uint8_t* ss, int32_t* status, const uint8_t* ek,
                         size_t n) {
  return with_params(set, n, [&](const Params& p) { return encaps(p, ct, ss, status, ek, n, n); });
}

int pqbatch_mlkem_decaps(int set, uint8_t* ss, int32_t* status, const uint8_t* ct,
                         const uint8_t* dk, size_t n) {
  return with_params(set, n, [&](const Params& p) { return decaps(p, ss, status, ct, dk, n, n); });
}

int pqbatch_mlkem_encaps_samekey(int set, uint8_t* ct, uint8_t* ss, int32_t* status,
                                 const uint8_t* ek, size_t n) {
  return with_params(set, n, [&](const Params& p) { return encaps(p, ct, ss, status, ek, 1, n); });
}

int pqbatch_mlkem_decaps_samekey(int set, uint8_t* ss, int32_t* status, const uint8_t* ct,
                                 const uint8_t* dk, size_t n) {
  return with_params(set, n, [&](const Params& p) { return decaps(p, ss, status, ct, dk, 1, n); });
}

int pqbatch_mlkem_check_ek(int set, int32_t* status, const uint8_t* ek, size_t n) {
  return with_params(set, n, [&](const Params& p) {
    return check<&Kernels::check_ek>(p, status, {ek, p.ek_bytes()}, n);
  });
}

int pqbatch_mlkem_check_dk(int set, int32_t* status, const uint8_t* dk, size_t n) {
  return with_params(set, n, [&](const Params& p) {
    return check<&Kernels::check_dk>(p, status, {dk, p.dk_bytes()}, n);
  });
}

const char* pqbatch_mlkem_implementation() { return chosen_offer<pqbatch::mlkem::Offers>().name; }
