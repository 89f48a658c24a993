// The functions of one library, which check their arguments. Compiled once for each library: the
// headers turn these names into those that it exports.
#include <climits>

#include "batching/base/wipe.h"
#include "library/buffers.h"
#include "library/cpu.h"
#include "library/saber/dispatch.h"
#include "library/saber/include/batch/batch2_kem.h"
#include "library/saber/include/batch/batch_kem.h"
#include "library/saber/operations.h"

namespace {

namespace library = pqbatch::library;
using library::usable;

#ifdef PQBATCH_USE_SABER_GOST
constexpr auto kVariant = library::Variant::kGost;
#else
constexpr auto kVariant = library::Variant::kSaber;
#endif

constexpr std::size_t kPk = SABER_PUBLICKEYBYTES;
constexpr std::size_t kSk = SABER_SECRETKEYBYTES;
constexpr std::size_t kCt = SABER_CIPHERTEXTBYTES;
constexpr std::size_t kSs = SABER_SHAREDSECRETBYTES;

int keygen(std::size_t n, std::uint8_t* pk, std::uint8_t* sk) {
  if (n > INT_MAX || !usable(2, {{pk, n * kPk}, {sk, n * kSk}})) {
    return PQBATCH_SABER_BAD_ARGUMENT;
  }
  return library::keygen(kVariant, n, pk, sk) ? 0 : PQBATCH_SABER_NO_RANDOMNESS;
}

int encaps(std::size_t n, std::uint8_t* ct, std::uint8_t* ss, const std::uint8_t* pk) {
  if (n > INT_MAX || !usable(2, {{ct, n * kCt}, {ss, n * kSs}, {pk, n * kPk}})) {
    return PQBATCH_SABER_BAD_ARGUMENT;
  }
  return library::encaps(kVariant, n, ct, ss, pk) ? 0 : PQBATCH_SABER_NO_RANDOMNESS;
}

int decaps(std::size_t n, std::uint8_t* ss, const std::uint8_t* ct, const std::uint8_t* sk) {
  if (n > INT_MAX || !usable(1, {{ss, n * kSs}, {ct, n * kCt}, {sk, n * kSk}})) {
    return PQBATCH_SABER_BAD_ARGUMENT;
  }
  library::decaps(kVariant, n, ss, ct, sk);
  return 0;
}

// Two buffers as one array, which is what the kernels take.
template <std::size_t Bytes>
struct Pair {
  std::uint8_t bytes[2 * Bytes] = {};

  Pair() = default;
  Pair(const std::uint8_t* first, const std::uint8_t* second) {
    std::memcpy(bytes, first, Bytes);
    std::memcpy(bytes + Bytes, second, Bytes);
  }
  ~Pair() {
    library::clear_registers();
    pqbatch::wipe(bytes);
  }

  void copy_to(std::uint8_t* first, std::uint8_t* second) const {
    std::memcpy(first, bytes, Bytes);
    std::memcpy(second, bytes + Bytes, Bytes);
  }
};

}  // namespace

int crypto_kem_keypair(uint8_t* pk, uint8_t* sk) { return keygen(1, pk, sk); }

int crypto_kem_enc(uint8_t* ct, uint8_t* ss, const uint8_t* pk) { return encaps(1, ct, ss, pk); }

int crypto_kem_dec(uint8_t* ss, const uint8_t* ct, const uint8_t* sk) {
  return decaps(1, ss, ct, sk);
}

int crypto_kem_keypair2x(uint8_t* pk0, uint8_t* sk0, uint8_t* pk1, uint8_t* sk1) {
  if (!usable(4, {{pk0, kPk}, {sk0, kSk}, {pk1, kPk}, {sk1, kSk}})) {
    return PQBATCH_SABER_BAD_ARGUMENT;
  }
  Pair<kPk> pk;
  Pair<kSk> sk;
  const int status = keygen(2, pk.bytes, sk.bytes);
  pk.copy_to(pk0, pk1);
  sk.copy_to(sk0, sk1);
  return status;
}

int crypto_kem_enc2x(uint8_t* ct0, uint8_t* ss0, const uint8_t* pk0, uint8_t* ct1, uint8_t* ss1,
                     const uint8_t* pk1) {
  if (!usable(4, {{ct0, kCt}, {ss0, kSs}, {ct1, kCt}, {ss1, kSs}, {pk0, kPk}, {pk1, kPk}})) {
    return PQBATCH_SABER_BAD_ARGUMENT;
  }
  const Pair<kPk> pk(pk0, pk1);
  Pair<kCt> ct;
  Pair<kSs> ss;
  const int status = encaps(2, ct.bytes, ss.bytes, pk.bytes);
  ct.copy_to(ct0, ct1);
  ss.copy_to(ss0, ss1);
  return status;
}

int crypto_kem_dec2x(uint8_t* ss0, const uint8_t* ct0, const uint8_t* sk0, uint8_t* ss1,
                     const uint8_t* ct1, const uint8_t* sk1) {
  if (!usable(2, {{ss0, kSs}, {ss1, kSs}, {ct0, kCt}, {sk0, kSk}, {ct1, kCt}, {sk1, kSk}})) {
    return PQBATCH_SABER_BAD_ARGUMENT;
  }
  const Pair<kCt> ct(ct0, ct1);
  const Pair<kSk> sk(sk0, sk1);
  Pair<kSs> ss;
  const int status = decaps(2, ss.bytes, ct.bytes, sk.bytes);
  ss.copy_to(ss0, ss1);
  return status;
}

int saber_batch_keygen(uint8_t pk[][kPk], uint8_t sk[][kSk], unsigned int n) {
  return n == 0 ? 0 : keygen(n, reinterpret_cast<uint8_t*>(pk), reinterpret_cast<uint8_t*>(sk));
}

int saber_batch_encaps(uint8_t ct[][kCt], uint8_t ss[][kSs], const uint8_t pk[][kPk],
                       unsigned int n) {
  return n == 0 ? 0
                : encaps(n, reinterpret_cast<uint8_t*>(ct), reinterpret_cast<uint8_t*>(ss),
                         reinterpret_cast<const uint8_t*>(pk));
}

int saber_batch_decaps(uint8_t ss[][kSs], const uint8_t ct[][kCt], const uint8_t sk[][kSk],
                       unsigned int n) {
  return n == 0 ? 0
                : decaps(n, reinterpret_cast<uint8_t*>(ss), reinterpret_cast<const uint8_t*>(ct),
                         reinterpret_cast<const uint8_t*>(sk));
}

int saber_batch_init() {
  library::chosen_code();
  return 0;
}

void saber_batch_cleanup() {}

const char* saber_batch_get_config() {
  const library::Code& code = library::chosen_code();
  return kVariant == library::Variant::kGost ? code.gost_name : code.saber_name;
}
