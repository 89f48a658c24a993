/* A one-core server over libpqbatch_mlkem, fed at given times, with the policy that `advise`
 * models.
 *
 * Usage: paced_server encaps|decaps BATCH WAIT_NS < arrivals > results
 * Both are arrays of doubles, in nanoseconds: the arrival times; then each request's latency.
 * It spins between calls, and every request has a key of its own. */
#include <pqbatch_mlkem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SET = 768, KEYS = 256, MOST_REQUESTS = 1 << 22 };

static uint8_t ek[KEYS][PQBATCH_MLKEM_EK_BYTES(SET)];
static uint8_t dk[KEYS][PQBATCH_MLKEM_DK_BYTES(SET)];
static uint8_t ct[KEYS][PQBATCH_MLKEM_CT_BYTES(SET)];
static uint8_t reply[KEYS][PQBATCH_MLKEM_CT_BYTES(SET)];
static uint8_t ss[KEYS][PQBATCH_MLKEM_SS_BYTES];
static int32_t status[KEYS];
static double times[MOST_REQUESTS];

static double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

int main(int argc, char** argv) {
  if (argc != 4 || pqbatch_mlkem_keygen(SET, ek[0], dk[0], KEYS) != 0 ||
      pqbatch_mlkem_encaps(SET, ct[0], ss[0], status, ek[0], KEYS) != 0) {
    return 2;
  }
  const int encapsulates = strcmp(argv[1], "encaps") == 0;
  const size_t batch = strtoul(argv[2], NULL, 10);
  const double wait_ns = strtod(argv[3], NULL);
  const size_t requests = fread(times, sizeof times[0], MOST_REQUESTS, stdin);
  if (batch == 0 || batch > KEYS / 2) {
    return 2;
  }

  const double origin = now_ns();
  for (size_t first = 0; first < requests;) {
    const double start = now_ns() - origin;
    size_t count = 0;
    while (count < batch && first + count < requests && times[first + count] <= start) {
      ++count;
    }
    if (count < batch && start < times[first] + wait_ns) {
      continue;
    }
    const size_t key = first % (KEYS - batch);
    if ((encapsulates ? pqbatch_mlkem_encaps(SET, reply[0], ss[0], status, ek[key], count)
                      : pqbatch_mlkem_decaps(SET, ss[0], status, ct[key], dk[key], count)) != 0) {
      return 1;
    }
    const double end = now_ns() - origin;
    for (; count > 0; --count, ++first) {
      times[first] = end - times[first];
    }
  }
  fprintf(stderr, "%s", pqbatch_mlkem_implementation());
  return fwrite(times, sizeof times[0], requests, stdout) == requests ? 0 : 1;
}
