/* What the library promises beyond its outputs. Exits with 0, or names the check that failed. */
#include "support.h"

/* After support.h, which asks the C library for its extensions. */
#include "batch/batch2_kem.h"
#include "batch/batch_kem.h"

#define MOST 66

typedef struct {
  uint8_t pk[MOST][SABER_PUBLICKEYBYTES];
  uint8_t sk[MOST][SABER_SECRETKEYBYTES];
  uint8_t ct[MOST][SABER_CIPHERTEXTBYTES];
  uint8_t ss[MOST][SABER_SHAREDSECRETBYTES];
  uint8_t received[MOST][SABER_SHAREDSECRETBYTES];
} Items;

static Items items[4];

static void* exchange_often(void* argument) {
  Items* it = argument;
  for (unsigned n = 9; n > 0; n -= 3) {
    CHECK(saber_batch_keygen(it->pk, it->sk, n) == 0);
    CHECK(saber_batch_encaps(it->ct, it->ss, it->pk, n) == 0);
    CHECK(saber_batch_decaps(it->received, it->ct, it->sk, n) == 0);
    CHECK(memcmp(it->ss, it->received, n * sizeof *it->ss) == 0);
    saber_batch_cleanup();
  }
  return NULL;
}

/* Run first, so that the threads also race to choose the code. */
static void threads_agree_with_themselves_and_differ_from_each_other(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i) {
    CHECK(pthread_create(&threads[i], NULL, exchange_often, &items[i]) == 0);
  }
  for (int i = 0; i < 4; ++i) {
    CHECK(pthread_join(threads[i], NULL) == 0);
    for (int j = 0; j < i; ++j) {
      CHECK(memcmp(items[i].pk, items[j].pk, sizeof *items->pk) != 0);
    }
  }
}

static void a_forked_child_draws_other_bytes(void) {
  Items* it = items;
  int ends[2];
  CHECK(pipe(ends) == 0);
  const pid_t child = fork();
  CHECK(child >= 0);
  CHECK(crypto_kem_enc(it->ct[0], it->ss[0], it->pk[0]) == 0);
  if (child == 0) {
    _exit(write(ends[1], it->ss[0], SABER_KEYBYTES) != SABER_KEYBYTES);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  CHECK(read(ends[0], it->ss[1], SABER_KEYBYTES) == SABER_KEYBYTES);
  CHECK(memcmp(it->ss[0], it->ss[1], SABER_KEYBYTES) != 0);
}

static int keygen(Items* it, unsigned n) {
  return n == 1   ? crypto_kem_keypair(it->pk[0], it->sk[0])
         : n == 2 ? crypto_kem_keypair2x(it->pk[0], it->sk[0], it->pk[1], it->sk[1])
                  : saber_batch_keygen(it->pk, it->sk, n);
}

static int encaps(Items* it, unsigned n) {
  return n == 1 ? crypto_kem_enc(it->ct[0], it->ss[0], it->pk[0])
         : n == 2
             ? crypto_kem_enc2x(it->ct[0], it->ss[0], it->pk[0], it->ct[1], it->ss[1], it->pk[1])
             : saber_batch_encaps(it->ct, it->ss, it->pk, n);
}

static int decaps(Items* it, unsigned n) {
  return n == 1 ? crypto_kem_dec(it->ss[0], it->ct[0], it->sk[0])
         : n == 2
             ? crypto_kem_dec2x(it->ss[0], it->ct[0], it->sk[0], it->ss[1], it->ct[1], it->sk[1])
             : saber_batch_decaps(it->ss, it->ct, it->sk, n);
}

static void without_randomness_outputs_are_zero(unsigned n) {
  Items* it = items;
  memset(it, 1, sizeof *it);
  /* All but the last byte arrives, so a long batch fails after most of its items are made. */
  const int gost = strstr(saber_batch_get_config(), "gost") != NULL;
  bytes_until_failure = (gost ? 48 : 96L * n) - 1;
  CHECK(keygen(it, n) == PQBATCH_SABER_NO_RANDOMNESS && errno == ENOSYS);
  bytes_until_failure = (gost ? 48 : 32L * n) - 1;
  CHECK(encaps(it, n) == PQBATCH_SABER_NO_RANDOMNESS && errno == ENOSYS);
  CHECK(all_are(it->pk, n * sizeof *it->pk, 0) && all_are(it->sk, n * sizeof *it->sk, 0));
  CHECK(all_are(it->ct, n * sizeof *it->ct, 0) && all_are(it->ss, n * sizeof *it->ss, 0));
  CHECK(decaps(it, 1) == 0);
  bytes_until_failure = -1;
}

static void bad_arguments_are_refused_and_nothing_is_written(void) {
  Items* it = items;
  memset(it, 1, sizeof *it);
  CHECK(saber_batch_keygen(NULL, NULL, 0) == 0);
  CHECK(saber_batch_encaps(NULL, NULL, NULL, 0) == 0);
  CHECK(saber_batch_decaps(NULL, NULL, NULL, 0) == 0);
  const int statuses[] = {
      saber_batch_keygen(it->pk, it->sk, -1),
      saber_batch_encaps(it->ct, it->ss, it->pk, -1),
      saber_batch_decaps(it->ss, it->ct, it->sk, -1),
      saber_batch_keygen(it->pk, NULL, 3),
      saber_batch_encaps(it->ct, it->ss, NULL, 3),
      saber_batch_decaps(NULL, it->ct, it->sk, 3),
      saber_batch_keygen(it->pk + MOST - 2, it->sk, 3),
      crypto_kem_keypair(NULL, it->sk[0]),
      crypto_kem_enc(it->ct[0], it->ct[1] - 1, it->pk[0]),
      crypto_kem_dec(it->sk[0], it->ct[0], it->sk[0]),
      crypto_kem_keypair2x(it->pk[0], it->sk[0], it->pk[1], it->sk[0]),
      crypto_kem_enc2x(it->ct[0], it->ss[0], it->pk[0], it->ct[1], it->ss[1], NULL),
      crypto_kem_dec2x(it->ct[1], it->ct[0], it->sk[0], it->ss[1], it->ct[1], it->sk[1]),
  };
  for (size_t i = 0; i < sizeof statuses / sizeof *statuses; ++i) {
    CHECK(statuses[i] == PQBATCH_SABER_BAD_ARGUMENT);
  }
  CHECK(all_are(it, sizeof *it, 1));
}

static void a_pair_may_share_a_key_at_an_odd_address(void) {
  uint8_t* pk = items->pk[0] + 1;
  uint8_t* sk = items->sk[0] + 3;
  Items* it = items + 1;
  CHECK(crypto_kem_keypair(pk, sk) == 0);
  CHECK(crypto_kem_enc2x(it->ct[5], it->ss[1], pk, it->ct[0] + 1, it->ss[0], pk) == 0);
  CHECK(crypto_kem_dec2x(it->received[1], it->ct[5], sk, it->received[0], it->ct[0] + 1, sk) == 0);
  CHECK(memcmp(it->ss, it->received, 2 * sizeof *it->ss) == 0);
}

int main(void) {
  threads_agree_with_themselves_and_differ_from_each_other();
  a_forked_child_draws_other_bytes();
  without_randomness_outputs_are_zero(1);
  without_randomness_outputs_are_zero(2);
  without_randomness_outputs_are_zero(MOST);
  bad_arguments_are_refused_and_nothing_is_written();
  a_pair_may_share_a_key_at_an_odd_address();
  return 0;
}
