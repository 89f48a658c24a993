/* What libpqbatch_x25519 promises. Writes the name of its code, and the secret key, public key,
 * ciphertext and secret of one exchange. */
#include "support.h"

/* After support.h, which asks the C library for its extensions. */
#include <pqbatch_x25519.h>

enum {
  kMost = 66,
  kPk = PQBATCH_X25519MLKEM768_PK_BYTES,
  kSk = PQBATCH_X25519MLKEM768_SK_BYTES,
  kCt = PQBATCH_X25519MLKEM768_CT_BYTES,
  kSs = PQBATCH_X25519MLKEM768_SS_BYTES,
  kKey = PQBATCH_X25519_BYTES,
  kBad = PQBATCH_X25519_BAD_KEY
};

static struct {
  int32_t status[kMost];
  uint8_t odd; /* so that the rest is not aligned */
  uint8_t pk[kMost * kPk];
  uint8_t sk[kMost * kSk];
  uint8_t ct[kMost * kCt];
  uint8_t ss[kMost * kSs];
  uint8_t received[kMost * kSs];
} it;

static int keygen(size_t n) { return pqbatch_x25519mlkem768_keygen(it.pk, it.sk, n); }

static int encaps(size_t n) {
  return pqbatch_x25519mlkem768_encaps(it.ct, it.ss, it.status, it.pk, n);
}

static int decaps(size_t n) {
  return pqbatch_x25519mlkem768_decaps(it.received, it.status, it.ct, it.sk, n);
}

/* Item 1 has a point of small order, and the last has a coefficient of 4095. */
static void a_bad_share_fails_alone(size_t n) {
  CHECK(keygen(n) == 0);
  memset(it.pk + 2 * kPk - kKey, 0, kKey);
  memset(it.pk + (n - 1) * kPk, 0xFF, 2);
  CHECK(encaps(n) == kBad);
  for (size_t i = 0; i < n; ++i) {
    const int is_bad = i == 1 || i == n - 1;
    CHECK(it.status[i] == (is_bad ? kBad : 0));
    CHECK(all_are(it.ct + i * kCt, kCt, 0) == is_bad && all_are(it.ss + i * kSs, kSs, 0) == is_bad);
    CHECK(i == 0 || memcmp(it.ct + kCt - kKey, it.ct + (i + 1) * kCt - kKey, kKey) != 0);
  }
  /* A ciphertext of zeros has such a point. */
  CHECK(decaps(n) == kBad && it.status[0] == 0 && it.status[1] == kBad);
  CHECK(memcmp(it.ss, it.received, n * kSs) == 0);
}

static void both_sides_of_the_curve_agree(void) {
  enum { kHalf = 3 };
  uint8_t* const other_pk = it.pk + kHalf * kKey;
  CHECK(pqbatch_x25519_keygen(it.pk, it.sk, 2 * kHalf) == 0);
  CHECK(pqbatch_x25519_public_keys(it.ct, it.sk, 2 * kHalf) == 0);
  CHECK(memcmp(it.ct, it.pk, 2 * kHalf * kKey) == 0);
  CHECK(pqbatch_x25519_agree(it.ss, it.status, it.pk, it.sk + kHalf * kKey, kHalf) == 0);
  memset(other_pk + 2 * kKey, 0, kKey);
  CHECK(pqbatch_x25519_agree(it.received, it.status, other_pk, it.sk, kHalf) == kBad);
  CHECK(it.status[0] == 0 && it.status[1] == 0 && it.status[2] == kBad);
  CHECK(memcmp(it.ss, it.received, 2 * kKey) == 0 && all_are(it.received + 2 * kKey, kKey, 0));
}

static void without_randomness_outputs_are_zero(size_t n) {
  memset(&it, 1, sizeof it);
  /* All but the last byte arrives, so a long batch fails after most of its items are made. */
  bytes_until_failure = (long)n * 64 - 1;
  CHECK(encaps(n) == PQBATCH_X25519_NO_RANDOMNESS && errno == ENOSYS);
  CHECK(it.status[0] == PQBATCH_X25519_NO_RANDOMNESS && it.status[n - 1] == it.status[0]);
  bytes_until_failure = (long)n * 96 - 1;
  CHECK(keygen(n) == PQBATCH_X25519_NO_RANDOMNESS && errno == ENOSYS);
  CHECK(all_are(it.pk, n * kPk, 0) && all_are(it.sk, n * kSk, 0));
  CHECK(all_are(it.ct, n * kCt, 0) && all_are(it.ss, n * kSs, 0));
  memset(&it, 1, sizeof it);
  bytes_until_failure = (long)n * kKey - 1;
  CHECK(pqbatch_x25519_keygen(it.pk, it.sk, n) == PQBATCH_X25519_NO_RANDOMNESS);
  CHECK(all_are(it.pk, n * kKey, 0) && all_are(it.sk, n * kKey, 0));
  bytes_until_failure = -1;
}

static void bad_arguments_are_refused_and_nothing_is_written(void) {
  memset(&it, 1, sizeof it);
  CHECK(pqbatch_x25519mlkem768_encaps(NULL, NULL, NULL, NULL, 0) == 0);
  const int results[] = {
      keygen((size_t)-1),
      encaps((size_t)-1),
      decaps((size_t)-1),
      pqbatch_x25519mlkem768_keygen(it.sk - 3 * kPk + 1, it.sk, 3),
      pqbatch_x25519mlkem768_encaps(it.ct, it.ss, NULL, it.pk, 3),
      pqbatch_x25519mlkem768_encaps(it.pk + kPk - 1, it.ss, it.status, it.pk, 1),
      pqbatch_x25519mlkem768_decaps(it.ct + kCt - 1, it.status, it.ct, it.sk, 1),
      pqbatch_x25519_keygen(it.pk, NULL, 1),
      pqbatch_x25519_public_keys(it.sk, it.sk, 1),
      pqbatch_x25519_agree(it.pk, it.status, it.pk, it.sk, 1),
  };
  for (size_t i = 0; i < sizeof results / sizeof *results; ++i) {
    CHECK(results[i] == PQBATCH_X25519_BAD_ARGUMENT);
  }
  CHECK(all_are(&it, sizeof it, 1));
}

int main(void) {
  a_bad_share_fails_alone(kMost);
  fwrite(it.sk, kSk, 1, stdout);
  fwrite(it.pk, kPk, 1, stdout);
  fwrite(it.ct, kCt, 1, stdout);
  fwrite(it.ss, kSs, 1, stdout);
  both_sides_of_the_curve_agree();
  without_randomness_outputs_are_zero(1);
  without_randomness_outputs_are_zero(kMost);
  bad_arguments_are_refused_and_nothing_is_written();
  fputs(pqbatch_x25519_implementation(), stderr);
  return 0;
}
