// Saber behind SUPERCOP's interface. `pqbatch export supercop` writes choice.h, which includes the
// instruction set's header and defines SABER_SET, SABER_BACKEND and SABER_ITEMS.
// With several items, each field holds theirs one after another, as saberx4's do.
#include <algorithm>
#include <cstring>

#include "crypto_kem.h"
#include "randombytes.h"

// SUPERCOP links many implementations into one library.
#define pqbatch CRYPTO_NAMESPACE(code)

#include "choice.h"
#include "schemes/saber/kem.h"

namespace {

using namespace pqbatch;
using namespace pqbatch::saber;

using Set = SABER_SET;
using Backend = SABER_BACKEND;
constexpr std::size_t kItems = SABER_ITEMS;
constexpr Kernels kKernels = Kem<Set, Backend>::kernels<std::max(kItems, Backend::kFewestLanes)>();

static_assert(crypto_kem_PUBLICKEYBYTES == kItems * Set::kPkBytes);
static_assert(crypto_kem_SECRETKEYBYTES == kItems * Set::kSkBytes);
static_assert(crypto_kem_CIPHERTEXTBYTES == kItems * Set::kCtBytes);
static_assert(crypto_kem_BYTES == kItems * kSeedBytes);

// The kernels draw item by item, which is the order of saberx4's checksums.
void draw(void* /*source*/, std::size_t /*item*/, std::uint8_t* out, std::size_t length) {
  randombytes(out, length);
}

}  // namespace

int crypto_kem_keypair(unsigned char* pk, unsigned char* sk) {
  kKernels.keygen(kItems, {draw, nullptr}, {pk, Set::kPkBytes}, {sk, Set::kSkBytes});
  return 0;
}

int crypto_kem_enc(unsigned char* ct, unsigned char* ss, const unsigned char* pk) {
  kKernels.encaps(kItems, {draw, nullptr}, {pk, Set::kPkBytes}, {ct, Set::kCtBytes},
                  {ss, kSeedBytes});
  return 0;
}

int crypto_kem_dec(unsigned char* ss, const unsigned char* ct, const unsigned char* sk) {
  std::uint8_t secrets[kItems][kSeedBytes];  // SUPERCOP lets `ss` overlap an input
  kKernels.decaps(kItems, {sk, Set::kSkBytes}, {ct, Set::kCtBytes}, rows_of(secrets));
  std::memcpy(ss, secrets, sizeof secrets);
  wipe(secrets);
  return 0;
}
