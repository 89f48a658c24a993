// The kernels of X25519 and the hybrid with what they leave to their caller: the choice of code,
// the check of the arguments, randomness, and wiping the stack.
#include <algorithm>
#include <climits>

#include "library/buffers.h"
#include "library/coins.h"
#include "library/stack.h"
#include "library/stack_depths.h"
#include "library/x25519/include/pqbatch_x25519.h"
#include "schemes/x25519/hybrid.h"

namespace pqbatch::library {
namespace {

using x25519::Hybrid;
using x25519::kBytes;
using x25519::kHybrid;

constexpr std::size_t kPk = PQBATCH_X25519MLKEM768_PK_BYTES;
constexpr std::size_t kSk = PQBATCH_X25519MLKEM768_SK_BYTES;
constexpr std::size_t kCt = PQBATCH_X25519MLKEM768_CT_BYTES;
constexpr std::size_t kSs = PQBATCH_X25519MLKEM768_SS_BYTES;
constexpr std::size_t kStatus = sizeof(std::int32_t);
static_assert(kPk == Hybrid::kPkBytes && kSk == Hybrid::kSkBytes && kCt == Hybrid::kCtBytes &&
              kSs == Hybrid::kSsBytes && kBytes == PQBATCH_X25519_BYTES);
static_assert(mlkem::kGoodKey == 0 && mlkem::kBadKey == PQBATCH_X25519_BAD_KEY);

#ifdef __x86_64__
// The tiers, and then IFMA. Each has X25519 of its own.
constexpr bool kCurveFollowsPlace = true;
constexpr Hybrid kCodes[] = {kHybrid<Portable>, kHybrid<Avx2>, kHybrid<Avx512>, kHybrid<Ifma>};
#else
constexpr bool kCurveFollowsPlace = false;
constexpr Hybrid kCodes[] = {kHybrid<Neon>, kHybrid<NeonSha3>};
#endif

std::size_t chosen_place() { return std::size_t{chosen_tier()} + (has_ifma() ? 1 : 0); }

const Hybrid& chosen() { return kCodes[chosen_place()]; }

// The bounds are those of ML-KEM for each tier, and then those of each X25519. Neither
// half calls the other.
template <class Job>
bool run(const Job& job) {
  const std::size_t* const bounds = x25519::kJobStackBytes;
  const std::size_t curve = kCurveFollowsPlace ? chosen_place() : 0;
  return run_and_wipe(std::max(bounds[chosen_tier()], bounds[kTiers + curve]), job);
}

// Returns call(), unless the count or the buffers already settle the result.
template <std::size_t Count, class Call>
int checked(std::size_t n, std::size_t outputs, const Buffer (&buffers)[Count], const Call& call) {
  if (n == 0) {
    return 0;
  }
  return n > INT_MAX || !usable(outputs, buffers) ? PQBATCH_X25519_BAD_ARGUMENT : call();
}

int result_of(const std::int32_t* status, std::size_t n) {
  return std::count(status, status + n, mlkem::kBadKey) == 0 ? 0 : PQBATCH_X25519_BAD_KEY;
}

// Calls make(items, their randomness, their pk, their sk) for each chunk.
template <std::size_t CoinBytes, class Make>
int keygen(OutRows pk, OutRows sk, std::size_t n, const Make& make) {
  return checked(n, 2, {{pk.data, n * pk.stride}, {sk.data, n * sk.stride}}, [&] {
    const auto job = [&](std::size_t first, std::size_t items, Random random) {
      make(items, random, pk.from(first), sk.from(first));
    };
    if (run([&] { return for_each_chunk<CoinBytes>(n, fill_from_system, job); })) {
      return 0;
    }
    std::memset(pk.data, 0, n * pk.stride);
    std::memset(sk.data, 0, n * sk.stride);
    return PQBATCH_X25519_NO_RANDOMNESS;
  });
}

int encaps(OutRows ct, OutRows ss, std::int32_t* status, InRows pk, std::size_t n) {
  const auto job = [&](std::size_t first, std::size_t items, Random random) {
    chosen().encaps(items, random, pk.from(first), ct.from(first), ss.from(first), status + first);
  };
  if (run([&] { return for_each_chunk<mlkem::kSeedBytes + kBytes>(n, fill_from_system, job); })) {
    return result_of(status, n);
  }
  std::memset(ct.data, 0, n * kCt);
  std::memset(ss.data, 0, n * kSs);
  std::fill_n(status, n, PQBATCH_X25519_NO_RANDOMNESS);
  return PQBATCH_X25519_NO_RANDOMNESS;
}

}  // namespace
}  // namespace pqbatch::library

using namespace pqbatch;
using namespace pqbatch::library;

int pqbatch_x25519mlkem768_keygen(uint8_t* pk, uint8_t* sk, size_t n) {
  return keygen<2 * mlkem::kSeedBytes + kBytes>(
      {pk, kPk}, {sk, kSk}, n, [](auto... arguments) { chosen().keygen(arguments...); });
}

int pqbatch_x25519mlkem768_encaps(uint8_t* ct, uint8_t* ss, int32_t* status, const uint8_t* pk,
                                  size_t n) {
  return checked(n, 3, {{ct, n * kCt}, {ss, n * kSs}, {status, n * kStatus}, {pk, n * kPk}},
                 [&] { return encaps({ct, kCt}, {ss, kSs}, status, {pk, kPk}, n); });
}

int pqbatch_x25519mlkem768_decaps(uint8_t* ss, int32_t* status, const uint8_t* ct,
                                  const uint8_t* sk, size_t n) {
  return checked(n, 2, {{ss, n * kSs}, {status, n * kStatus}, {ct, n * kCt}, {sk, n * kSk}}, [&] {
    run([&] {
      chosen().decaps(n, {sk, kSk}, {ct, kCt}, {ss, kSs}, status);
      return true;
    });
    return result_of(status, n);
  });
}

int pqbatch_x25519_keygen(uint8_t* pk, uint8_t* sk, size_t n) {
  return keygen<kBytes>({pk, kBytes}, {sk, kBytes}, n,
                        [](auto... arguments) { x25519::keygen(chosen().curve, arguments...); });
}

int pqbatch_x25519_public_keys(uint8_t* pk, const uint8_t* sk, size_t n) {
  return checked(n, 1, {{pk, n * kBytes}, {sk, n * kBytes}}, [&] {
    run([&] {
      chosen().curve.public_keys(n, {sk, kBytes}, {pk, kBytes});
      return true;
    });
    return 0;
  });
}

int pqbatch_x25519_agree(uint8_t* ss, int32_t* status, const uint8_t* peer, const uint8_t* sk,
                         size_t n) {
  const std::size_t bytes = n * kBytes;
  return checked(n, 2, {{ss, bytes}, {status, n * kStatus}, {peer, bytes}, {sk, bytes}}, [&] {
    run([&] {
      chosen().curve.agree(n, {sk, kBytes}, {peer, kBytes}, {ss, kBytes});
      for (std::size_t i = 0; i < n; ++i) {
        status[i] = x25519::is_of_small_order(ss + i * kBytes) ? PQBATCH_X25519_BAD_KEY : 0;
      }
      return true;
    });
    return result_of(status, n);
  });
}

const char* pqbatch_x25519_implementation() { return chosen().name; }
