#include "library/operations.h"

#include <alloca.h>
#include <pthread.h>
#include <sys/random.h>

#include <cerrno>

#include "library/dispatch.h"
#include "library/include/pqbatch_saber.h"

namespace pqbatch::library {
namespace {

using P = saber::Saber;
constexpr std::size_t kSsBytes = saber::kSeedBytes;

static_assert(P::kPkBytes == PQBATCH_SABER_PK_BYTES && P::kSkBytes == PQBATCH_SABER_SK_BYTES &&
              P::kCtBytes == PQBATCH_SABER_CT_BYTES && kSsBytes == PQBATCH_SABER_SS_BYTES);

// Randomness is fetched for this many items at once, which is a multiple of every lane count.
constexpr std::size_t kChunkItems = 64;
constexpr std::size_t kKeygenCoins = 3 * saber::kSeedBytes;
constexpr std::size_t kEncapsCoins = saber::kSeedBytes;
static_assert(kChunkItems * kKeygenCoins <= kuznyechik::kLongestRequest);

#ifndef __OPTIMIZE__
#warning "unoptimised kernels may use more stack than is wiped"
#endif

const saber::Kernels& kernels(Variant variant) {
  const saber::Implementation& implementation = *chosen_code().implementation;
  return variant == Variant::kGost ? implementation.gost : implementation.kernels<P>();
}

bool fill_from_system(std::uint8_t* out, std::size_t length) {
  // Cancelled in getrandom, a thread would leave its stack unwiped.
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  while (length > 0) {
    const ssize_t got = getrandom(out, length, 0);
    if (got > 0) {
      out += got;
      length -= got;
    } else if (got == 0) {
      errno = EIO;
      break;
    } else if (errno != EINTR) {
      break;
    }
  }
  pthread_setcancelstate(cancel_state, &cancel_state);
  return length == 0;
}

// The random bytes of a chunk: each item has a stretch of its own, and reads it in order.
template <std::size_t ItemBytes>
struct Coins {
  std::uint8_t bytes[kChunkItems * ItemBytes];
  std::uint8_t used[kChunkItems];

  static void draw(void* self, std::size_t item, std::uint8_t* out, std::size_t length) {
    auto& coins = *static_cast<Coins*>(self);
    std::memcpy(out, coins.bytes + item * ItemBytes + coins.used[item], length);
    coins.used[item] += length;
  }
};

// Calls job(first item, items, their randomness) for each chunk. The generator is seeded anew in
// every call, so threads and forked children have no state to share.
template <std::size_t ItemBytes, class Job>
bool for_each_chunk(Variant variant, std::size_t count, const Job& job) {
  kuznyechik::Generator generator;
  if (variant == Variant::kGost) {
    std::uint8_t seed[kuznyechik::kSeedBytes];
    if (!fill_from_system(seed, sizeof seed)) {
      return false;
    }
    kuznyechik::instantiate(generator, seed);
  }
  Coins<ItemBytes> coins;
  for (std::size_t first = 0; first < count; first += kChunkItems) {
    const std::size_t items = count - first < kChunkItems ? count - first : kChunkItems;
    if (variant == Variant::kGost) {
      chosen_code().generate(generator, coins.bytes, items * ItemBytes);
    } else if (!fill_from_system(coins.bytes, items * ItemBytes)) {
      return false;
    }
    std::memset(coins.used, 0, sizeof coins.used);
    job(first, items, Random{Coins<ItemBytes>::draw, &coins});
  }
  return true;
}

// Touches each page from the top down. A stack that is too short then faults at its guard page,
// which a kernel's large frames could step over.
PQBATCH_NOINLINE void probe_stack(std::size_t bytes) {
  constexpr std::size_t kSmallestPage = 4096;
  auto* const area = static_cast<volatile std::uint8_t*>(alloca(bytes));
  for (; bytes >= kSmallestPage; bytes -= kSmallestPage) {
    area[bytes - kSmallestPage] = 0;
  }
}

PQBATCH_NOINLINE void wipe_stack(std::size_t bytes) {
  void* const area = alloca(bytes);
  std::memset(area, 0, bytes);
  __asm__ volatile("" : : "r"(area) : "memory");
}

template <class Job>
PQBATCH_NOINLINE bool run_in_own_frame(const Job& job) {
  return job();
}

// Runs job(), then erases its frames and registers, with the compiler's spills.
template <class Job>
bool run_and_wipe(std::size_t count, const Job& job) {
  const Code& code = chosen_code();
  const std::size_t stack_bytes = 1024 * (count <= 2 ? code.narrow_stack_kib : code.wide_stack_kib);
  probe_stack(stack_bytes);
  const bool succeeded = run_in_own_frame(job);
  code.clear_registers();
  wipe_stack(stack_bytes);
  return succeeded;
}

}  // namespace

bool keygen(Variant variant, std::size_t count, std::uint8_t* pk, std::uint8_t* sk) {
  const auto chunk = [&](std::size_t first, std::size_t items, Random random) {
    kernels(variant).keygen(items, random, OutRows{pk, P::kPkBytes}.from(first),
                            OutRows{sk, P::kSkBytes}.from(first));
  };
  if (run_and_wipe(count, [&] { return for_each_chunk<kKeygenCoins>(variant, count, chunk); })) {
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
  if (run_and_wipe(count, [&] { return for_each_chunk<kEncapsCoins>(variant, count, chunk); })) {
    return true;
  }
  std::memset(ct, 0, count * P::kCtBytes);
  std::memset(ss, 0, count * kSsBytes);
  return false;
}

void decaps(Variant variant, std::size_t count, std::uint8_t* ss, const std::uint8_t* ct,
            const std::uint8_t* sk) {
  run_and_wipe(count, [&] {
    kernels(variant).decaps(count, {sk, P::kSkBytes}, {ct, P::kCtBytes}, {ss, kSsBytes});
    return true;
  });
}

}  // namespace pqbatch::library
