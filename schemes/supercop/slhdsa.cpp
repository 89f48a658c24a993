// SLH-DSA (hedged, pure, with an empty context) or SPHINCS+ 3.1 behind SUPERCOP's interface.
// `pqbatch export supercop` writes choice.h, which includes the instruction set's header and
// defines the SLHDSA_ macros.
#include <cstring>

#include "crypto_declassify.h"
#include "crypto_sign.h"
#include "randombytes.h"

// SUPERCOP links many implementations into one library.
#define pqbatch CRYPTO_NAMESPACE(code)
#define PQBATCH_DECLASSIFY crypto_declassify

#include "choice.h"
#include "schemes/slhdsa/slh_dsa.h"
#include "schemes/slhdsa/suite_sha2.h"
#include "schemes/slhdsa/suite_shake.h"

namespace {

using namespace pqbatch;
using namespace pqbatch::slhdsa;

constexpr Params kSet = SLHDSA_SET;
constexpr Params kParams{kSet.n, kSet.d, kSet.hp, kSet.a, kSet.k, Standard::SLHDSA_STANDARD};
constexpr std::size_t kN = kParams.n;
constexpr std::size_t kSignatureBytes = kParams.signature_bytes();
using E = Engine<std::conditional_t<Family::SLHDSA_FAMILY == Family::kSha2,
                                    Sha2Suite<SLHDSA_ISA, kN, SLHDSA_SHA2_LANES>,
                                    ShakeSuite<SLHDSA_ISA, kN, SLHDSA_KECCAK_LANES>>>;

static_assert(crypto_sign_PUBLICKEYBYTES == 2 * kN && crypto_sign_SECRETKEYBYTES == 4 * kN);
static_assert(crypto_sign_BYTES == kSignatureBytes);

Message message_at(const std::uint8_t* body, std::size_t size) {
  const bool pure = kParams.standard == Standard::kFips205;
  return {pure ? Interface::kPure : Interface::kInternal, {body, size}, {}, {}};
}

}  // namespace

int crypto_sign_keypair(unsigned char* pk, unsigned char* sk) {
  randombytes(sk, 3 * kN);
  slh_keygen_internal<E>(kParams, {sk, 0}, 1);
  std::memcpy(pk, sk + kPkSeed * kN, 2 * kN);
  return 0;
}

int crypto_sign(unsigned char* sm, unsigned long long* smlen, const unsigned char* m,
                unsigned long long mlen, const unsigned char* sk) {
  std::uint8_t opt_rand[kN];
  randombytes(opt_rand, kN);
  std::memmove(sm + kSignatureBytes, m, mlen);  // first, since `sm` may overlap `m`
  WotsChains<E> chains[kParams.d];
  slh_sign_internal<E>(kParams, message_at(sm + kSignatureBytes, mlen), sk, opt_rand, nullptr,
                       chains, sm);
  *smlen = kSignatureBytes + mlen;
  return 0;
}

int crypto_sign_open(unsigned char* m, unsigned long long* mlen, const unsigned char* sm,
                     unsigned long long smlen, const unsigned char* pk) {
  *mlen = 0;
  if (smlen < kSignatureBytes) {
    return -1;
  }
  const SignedMessage item{pk, message_at(sm + kSignatureBytes, smlen - kSignatureBytes), sm};
  bool valid = false;
  slh_verify_internal<E>(kParams, &item, 1, &valid);
  if (!valid) {
    return -1;
  }
  *mlen = smlen - kSignatureBytes;
  std::memmove(m, sm + kSignatureBytes, *mlen);
  return 0;
}
