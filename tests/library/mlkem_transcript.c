/* Writes all outputs of libpqbatch_mlkem and the name of its code, with a known stream in place of
 * the system's randomness. It is both C99 and C++. test_library.py has the expected bytes. */
#include <pqbatch_mlkem.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "known_stream.h"

/* More items than randomness is fetched for at once. */
#define MOST 66

static uint8_t ek[MOST * PQBATCH_MLKEM_EK_BYTES(1024)];
static uint8_t dk[MOST * PQBATCH_MLKEM_DK_BYTES(1024)];
static uint8_t dk_again[sizeof dk];
static uint8_t seeds[MOST * PQBATCH_MLKEM_SEED_BYTES];
static uint8_t ct[MOST * PQBATCH_MLKEM_CT_BYTES(1024)];
static uint8_t ss[MOST * PQBATCH_MLKEM_SS_BYTES];
static int32_t status[MOST];

static void expect(int result, int expected) {
  if (result != expected) {
    exit(4);
  }
}

/* Writes n rows, and paints them over unless they are to be kept. Those after them must have been
 * left alone. */
static void write_rows(void* rows, size_t row_bytes, size_t n, int keep) {
  fwrite(rows, row_bytes, n, stdout);
  for (size_t i = n * row_bytes; i < MOST * row_bytes; ++i) {
    expect(((uint8_t*)rows)[i], 0xA5);
  }
  if (!keep) {
    memset(rows, 0xA5, n * row_bytes);
  }
}

static void exchange(int set, size_t n, int same_key) {
  const int result = n > 2 && !same_key ? PQBATCH_MLKEM_BAD_KEY : 0;
  memset(ct, 0xA5, sizeof ct);
  stream = 2;
  expect(
      (same_key ? pqbatch_mlkem_encaps_samekey : pqbatch_mlkem_encaps)(set, ct, ss, status, ek, n),
      result);
  write_rows(ct, PQBATCH_MLKEM_CT_BYTES(set), n, 1);
  write_rows(ss, PQBATCH_MLKEM_SS_BYTES, n, 0);
  write_rows(status, sizeof *status, n, 0);

  for (size_t i = 1; i < n; i += 3) {
    ct[i * PQBATCH_MLKEM_CT_BYTES(set) + i] ^= 1;
  }
  expect(
      (same_key ? pqbatch_mlkem_decaps_samekey : pqbatch_mlkem_decaps)(set, ss, status, ct, dk, n),
      result);
  write_rows(ss, PQBATCH_MLKEM_SS_BYTES, n, 0);
  write_rows(status, sizeof *status, n, 0);
}

static void batch(int set, size_t n) {
  const size_t ek_bytes = PQBATCH_MLKEM_EK_BYTES(set);
  const size_t dk_bytes = PQBATCH_MLKEM_DK_BYTES(set);
  memset(ek, 0xA5, sizeof ek);
  memset(dk, 0xA5, sizeof dk);
  stream = 1;
  expect(pqbatch_mlkem_keygen(set, ek, dk, n), 0);
  write_rows(ek, ek_bytes, n, 0);

  /* The same bytes as seeds give the same keys. */
  stream = 1;
  for (size_t i = 0; i < n * PQBATCH_MLKEM_SEED_BYTES; ++i) {
    seeds[i] = next_byte();
  }
  expect(pqbatch_mlkem_keygen_from_seeds(set, ek, dk_again, seeds, n), 0);
  expect(memcmp(dk, dk_again, n * dk_bytes), 0);
  write_rows(dk, dk_bytes, n, 1);

  /* A coefficient of 4095, and a wrong hash. */
  for (size_t i = 2; i < n; i += 4) {
    memset(ek + i * ek_bytes + 3 * i, 0xFF, 2);
    dk[(i + 1) * dk_bytes - 33] ^= 1;
  }
  exchange(set, n, 0);
  exchange(set, n, 1);
}

int main(void) {
  memset(ss, 0xA5, sizeof ss);
  memset(status, 0xA5, sizeof status);
  for (int set = 512; set <= 1024; set += 256) {
    batch(set, 1);
    if (set == 768) {
      batch(set, 2);
    }
    batch(set, 9);
    if (set == 768) {
      batch(set, MOST);
    }
  }
  fputs(pqbatch_mlkem_implementation(), stderr);
  return 0;
}
