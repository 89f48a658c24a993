/* What libpqbatch_mlkem promises beyond its outputs. */
#include "support.h"

/* After support.h, which asks the C library for its extensions. */
#include <pqbatch_mlkem.h>

enum {
  kSet = 1024,
  kMost = 66,
  kEk = PQBATCH_MLKEM_EK_BYTES(kSet),
  kDk = PQBATCH_MLKEM_DK_BYTES(kSet),
  kCt = PQBATCH_MLKEM_CT_BYTES(kSet),
  kSs = PQBATCH_MLKEM_SS_BYTES,
  kSeed = PQBATCH_MLKEM_SEED_BYTES
};

typedef struct {
  int32_t status[kMost];
  uint8_t odd; /* so that the rest is not aligned */
  uint8_t ek[kMost * kEk];
  uint8_t dk[kMost * kDk];
  uint8_t ct[kMost * kCt];
  uint8_t ss[kMost * kSs];
  uint8_t received[kMost * kSs];
  uint8_t seeds[kMost * kSeed];
} Items;

static Items items[4];

static int keygen(Items* it, size_t n) { return pqbatch_mlkem_keygen(kSet, it->ek, it->dk, n); }

static int keygen_from_seeds(Items* it, size_t n) {
  return pqbatch_mlkem_keygen_from_seeds(kSet, it->ek, it->dk, it->seeds, n);
}

static int encaps(Items* it, size_t n) {
  return pqbatch_mlkem_encaps(kSet, it->ct, it->ss, it->status, it->ek, n);
}

static int decaps(Items* it, size_t n) {
  return pqbatch_mlkem_decaps(kSet, it->received, it->status, it->ct, it->dk, n);
}

static int check_ek(Items* it, size_t n) {
  return pqbatch_mlkem_check_ek(kSet, it->status, it->ek, n);
}

static int check_dk(Items* it, size_t n) {
  return pqbatch_mlkem_check_dk(kSet, it->status, it->dk, n);
}

static int (*const kOperations[])(Items*, size_t) = {keygen_from_seeds, keygen,  encaps, decaps,
                                                     check_ek,          check_dk};
enum { kOperationCount = sizeof kOperations / sizeof *kOperations };

static void* exchange_often(void* argument) {
  Items* it = argument;
  for (size_t n = 9; n > 0; n -= 3) {
    CHECK(keygen(it, n) == 0 && encaps(it, n) == 0 && decaps(it, n) == 0);
    CHECK(memcmp(it->ss, it->received, n * kSs) == 0);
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
    CHECK(i == 0 || memcmp(items[i].ek, items[i - 1].ek, kEk) != 0);
  }
}

static void the_checks_name_the_bad_keys(void) {
  Items* it = items;
  CHECK(keygen(it, 9) == 0);
  memset(it->ek + 3 * kEk, 0xFF, 2);
  it->dk[9 * kDk - 64] ^= 1;
  CHECK(check_ek(it, 9) == PQBATCH_MLKEM_BAD_KEY);
  for (int i = 0; i < 9; ++i) {
    CHECK(it->status[i] == (i == 3 ? PQBATCH_MLKEM_BAD_KEY : 0));
  }
  CHECK(check_dk(it, 9) == PQBATCH_MLKEM_BAD_KEY);
  for (int i = 0; i < 9; ++i) {
    CHECK(it->status[i] == (i == 8 ? PQBATCH_MLKEM_BAD_KEY : 0));
  }
}

static void without_randomness_outputs_are_zero(size_t n) {
  Items* it = items;
  memset(it, 1, sizeof *it);
  /* All but the last byte arrives, so a long batch fails after most of its items are made. */
  bytes_until_failure = (long)n * 32 - 1;
  CHECK(encaps(it, n) == PQBATCH_MLKEM_NO_RANDOMNESS && errno == ENOSYS);
  bytes_until_failure = (long)n * kSeed - 1;
  CHECK(keygen(it, n) == PQBATCH_MLKEM_NO_RANDOMNESS && errno == ENOSYS);
  CHECK(all_are(it->ek, n * kEk, 0) && all_are(it->dk, n * kDk, 0));
  CHECK(all_are(it->ct, n * kCt, 0) && all_are(it->ss, n * kSs, 0));
  for (size_t i = 0; i < n; ++i) {
    CHECK(it->status[i] == PQBATCH_MLKEM_NO_RANDOMNESS);
  }
  CHECK(keygen_from_seeds(it, 1) == 0 && decaps(it, 1) == 0);
  bytes_until_failure = -1;
}

static void bad_arguments_are_refused_and_nothing_is_written(void) {
  Items* it = items;
  memset(it, 1, sizeof *it);
  CHECK(pqbatch_mlkem_keygen(kSet, NULL, NULL, 0) == 0);
  CHECK(pqbatch_mlkem_decaps_samekey(kSet, NULL, NULL, NULL, NULL, 0) == 0);
  for (int i = 0; i < kOperationCount; ++i) {
    CHECK(kOperations[i](it, (size_t)-1) == PQBATCH_MLKEM_BAD_ARGUMENT);
  }
  const int results[] = {
      pqbatch_mlkem_keygen(3, it->ek, it->dk, 1),
      pqbatch_mlkem_keygen(769, it->ek, it->dk, 0),
      pqbatch_mlkem_keygen(kSet, it->ek, NULL, 3),
      pqbatch_mlkem_keygen(kSet, it->dk - 3 * kEk + 1, it->dk, 3),
      pqbatch_mlkem_keygen_from_seeds(kSet, it->ek, it->dk, it->dk + kDk - 1, 1),
      pqbatch_mlkem_encaps(kSet, it->ct, it->ss, NULL, it->ek, 3),
      pqbatch_mlkem_encaps(kSet, it->ek + 2 * kEk, it->ss, it->status, it->ek, 3),
      pqbatch_mlkem_encaps_samekey(kSet, it->ct, it->ss, it->status, NULL, 3),
      pqbatch_mlkem_decaps(kSet, (uint8_t*)it->status, it->status + 1, it->ct, it->dk, 1),
      pqbatch_mlkem_decaps_samekey(kSet, it->dk + kDk - 1, it->status, it->ct, it->dk, 3),
      pqbatch_mlkem_check_ek(kSet, it->status, NULL, 1),
      pqbatch_mlkem_check_dk(kSet, NULL, it->dk, 1),
  };
  for (size_t i = 0; i < sizeof results / sizeof *results; ++i) {
    CHECK(results[i] == PQBATCH_MLKEM_BAD_ARGUMENT);
  }
  CHECK(all_are(it, sizeof *it, 1));
}

int main(void) {
  threads_agree_with_themselves_and_differ_from_each_other();
  the_checks_name_the_bad_keys();
  without_randomness_outputs_are_zero(1);
  without_randomness_outputs_are_zero(kMost);
  bad_arguments_are_refused_and_nothing_is_written();
  return 0;
}
