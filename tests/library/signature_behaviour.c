/* What a signature library promises beyond its outputs. */
#include "support.h"

/* After support.h, which asks the C library for its extensions. */
#include "signatures.h"

enum {
  kSet = kFirstSet,
  kMost = 66, /* more than randomness is fetched for at once */
  kPk = BYTES(PK, kSet),
  kSk = BYTES(SK, kSet),
  kSig = BYTES(SIG, kSet)
};

typedef struct {
  int32_t status[kMost];
  pqbatch_message messages[kMost];
  uint8_t text[kMost + 1]; /* so that the rest is not aligned */
  uint8_t pk[kMost * kPk];
  uint8_t sk[kMost * kSk];
  uint8_t sig[kMost * kSig];
} Items;

static Items items[4];

static void paint(Items* it) {
  memset(it, 1, sizeof *it);
  for (size_t i = 0; i < kMost; ++i) {
    it->messages[i] = (pqbatch_message){.data = it->text, .length = i + 1};
  }
}

static int keygen(Items* it, size_t n) { return FUNCTION(keygen)(kSet, it->pk, it->sk, n); }

static int sign(Items* it, size_t n, unsigned flags) {
  return FUNCTION(sign)(kSet, it->sig, it->status, it->messages, it->sk, n, flags);
}

static int verify(Items* it, size_t n) {
  return FUNCTION(verify)(kSet, it->status, it->sig, it->messages, it->pk, n);
}

static int statuses_are(const Items* it, size_t n, int32_t status) {
  return it->status[0] == status &&
         memcmp(it->status, it->status + 1, (n - 1) * sizeof status) == 0;
}

static void* sign_often(void* argument) {
  Items* it = argument;
  paint(it);
  for (size_t n = 9; n > 0; n -= 3) {
    CHECK(keygen(it, n) == 0 && sign(it, n, 0) == 0 && verify(it, n) == 0);
  }
  return NULL;
}

/* Run first, so that the threads also race to choose the code. */
static void threads_agree_with_themselves_and_differ_from_each_other(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i) {
    CHECK(pthread_create(&threads[i], NULL, sign_often, &items[i]) == 0);
  }
  for (int i = 0; i < 4; ++i) {
    CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(i == 0 || memcmp(items[i].pk, items[i - 1].pk, kPk) != 0);
  }
}

static void without_randomness_outputs_are_zero(size_t n) {
  Items* it = items;
  paint(it);
  CHECK(keygen(it, n) == 0);
  /* All but the last byte arrives, so a long batch fails after most of its items are made. */
  bytes_until_failure = (long)n * 32 - 1;
  CHECK(sign(it, n, 0) == PQBATCH_SIG_NO_RANDOMNESS && errno == ENOSYS);
  CHECK(all_are(it->sig, n * kSig, 0) && statuses_are(it, n, PQBATCH_SIG_NO_RANDOMNESS));
  CHECK(sign(it, 1, PQBATCH_SIG_DETERMINISTIC) == 0 && verify(it, 1) == 0);
  bytes_until_failure = (long)n * kSeed - 1;
  CHECK(keygen(it, n) == PQBATCH_SIG_NO_RANDOMNESS && errno == ENOSYS);
  CHECK(all_are(it->pk, n * kPk, 0) && all_are(it->sk, n * kSk, 0));
  bytes_until_failure = -1;
}

static void nothing_is_written_if_the_statuses_cannot_be(void) {
  Items* it = items;
  const pqbatch_message* messages = it->messages;
  paint(it);
  it->messages[3].context = (const uint8_t*)(it->status + 3);
  it->messages[3].context_length = 1;
  items[1] = *it;
  CHECK(FUNCTION(keygen)(kSet, NULL, NULL, 0) == 0);
  CHECK(FUNCTION(sign_samekey)(kSet, NULL, NULL, NULL, NULL, 0, 0) == 0);
  CHECK(FUNCTION(verify)(kSet, NULL, NULL, NULL, NULL, 0) == 0);
  const int results[] = {
      keygen(it, (size_t)-1),
      sign(it, (size_t)-1, 0),
      verify(it, (size_t)-1),
      verify(it, 4),
      FUNCTION(keygen)(3, it->pk, it->sk, 0),
      FUNCTION(keygen)(kSet, it->pk, NULL, 1),
      FUNCTION(keygen)(kSet, it->sk - 3 * kPk + 1, it->sk, 3),
      FUNCTION(keygen_from_seeds)(kSet, it->pk, it->sk, it->sk + kSk - 1, 1),
      FUNCTION(sign)(kSet, it->sig, NULL, messages, it->sk, 1, 0),
      FUNCTION(sign)(kSet, (uint8_t*)(it->status + 1), it->status, messages, it->sk, 2, 0),
      FUNCTION(verify)(32, it->status, it->sig, messages, it->pk, 0),
      FUNCTION(verify)(kSet, (int32_t*)it->messages, it->sig, messages, it->pk, 1),
      FUNCTION(verify_samekey)(kSet, it->status, it->sig, messages, (uint8_t*)it->status, 2),
  };
  for (size_t i = 0; i < sizeof results / sizeof *results; ++i) {
    CHECK(results[i] == PQBATCH_SIG_BAD_ARGUMENT);
  }
  /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the padding was painted too. */
  CHECK(memcmp(it, &items[1], sizeof *it) == 0);
}

/* The call had three items. */
static int only_the_statuses_say_so(int result) {
  Items* it = items;
  const int holds =
      result == PQBATCH_SIG_BAD_ARGUMENT && statuses_are(it, 3, result) &&
      all_are(it->status + 3, sizeof *it->status, 1) &&
      all_are(it->text, sizeof it->text + sizeof it->pk + sizeof it->sk + sizeof it->sig, 1);
  paint(it);
  return holds;
}

static void other_bad_arguments_leave_no_status_that_says_valid(void) {
  Items* it = items;
  int32_t* status = it->status;
  const pqbatch_message* messages = it->messages;
  paint(it);
  CHECK(only_the_statuses_say_so(FUNCTION(verify)(19, status, it->sig, messages, it->pk, 3)));
  CHECK(only_the_statuses_say_so(FUNCTION(verify)(kSet, status, NULL, messages, it->pk, 3)));
  CHECK(only_the_statuses_say_so(FUNCTION(verify)(kSet, status, it->sig, NULL, it->pk, 3)));
  CHECK(only_the_statuses_say_so(FUNCTION(verify)(kSet, status, it->sig, messages, NULL, 3)));
  CHECK(only_the_statuses_say_so(sign(it, 3, 2)));
  CHECK(only_the_statuses_say_so(
      FUNCTION(sign)(kSet, it->sk + 3 * kSk - 1, status, messages, it->sk, 3, 0)));
  it->messages[2].data = NULL;
  CHECK(only_the_statuses_say_so(verify(it, 3)));
  it->messages[2].context_length = 1;
  CHECK(only_the_statuses_say_so(sign(it, 3, 0)));
  it->messages[1].data = it->sig + 3 * kSig - 1;
  CHECK(only_the_statuses_say_so(sign(it, 3, 0)));
}

/* Such a length may come from the network, and says nothing of what lies behind the pointer. */
static void a_bad_length_that_reaches_over_the_outputs_fails_alone(void) {
  Items* it = items;
  paint(it);
  it->messages[0].context = it->text;
  it->messages[0].context_length = (size_t)-1;
  it->messages[1] =
      (pqbatch_message){.data = it->text, .length = sizeof *it, .form = PQBATCH_SIG_SHA2_512};
  CHECK(keygen(it, 3) == 0 && sign(it, 3, 0) == PQBATCH_SIG_BAD_MESSAGE);
  CHECK(verify(it, 3) == PQBATCH_SIG_BAD_MESSAGE);
  CHECK(statuses_are(it, 2, PQBATCH_SIG_BAD_MESSAGE) && it->status[2] == 0);
}

int main(void) {
  threads_agree_with_themselves_and_differ_from_each_other();
  without_randomness_outputs_are_zero(1);
  without_randomness_outputs_are_zero(kMost);
  nothing_is_written_if_the_statuses_cannot_be();
  other_bad_arguments_leave_no_status_that_says_valid();
  a_bad_length_that_reaches_over_the_outputs_fails_alone();
  return 0;
}
