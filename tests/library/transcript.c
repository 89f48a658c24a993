/* Writes all outputs of every function and the name of the code, with a known stream in place of
 * the system's randomness. It is both C99 and C++. test_library.py has the expected bytes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api.h"
#include "batch/batch2_kem.h"
#include "batch/batch_kem.h"
#include "known_stream.h"

/* More items than randomness is fetched for at once. */
#define MOST 66

static uint8_t pk[MOST][SABER_PUBLICKEYBYTES];
static uint8_t sk[MOST][SABER_SECRETKEYBYTES];
static uint8_t ct[MOST][SABER_CIPHERTEXTBYTES];
static uint8_t ss[MOST][SABER_SHAREDSECRETBYTES];

enum Form { kSingle, kPair, kBatch };

static int keygen(enum Form form, unsigned n) {
  return form == kSingle ? crypto_kem_keypair(pk[0], sk[0])
         : form == kPair ? crypto_kem_keypair2x(pk[0], sk[0], pk[1], sk[1])
                         : saber_batch_keygen(pk, sk, n);
}

static int encaps(enum Form form, unsigned n) {
  return form == kSingle ? crypto_kem_enc(ct[0], ss[0], pk[0])
         : form == kPair ? crypto_kem_enc2x(ct[0], ss[0], pk[0], ct[1], ss[1], pk[1])
                         : saber_batch_encaps(ct, ss, (const uint8_t (*)[sizeof *pk])pk, n);
}

static int decaps(enum Form form, unsigned n) {
  return form == kSingle ? crypto_kem_dec(ss[0], ct[0], sk[0])
         : form == kPair ? crypto_kem_dec2x(ss[0], ct[0], sk[0], ss[1], ct[1], sk[1])
                         : saber_batch_decaps(ss, (const uint8_t (*)[SABER_BYTES_CCA_DEC])ct,
                                              (const uint8_t (*)[sizeof *sk])sk, n);
}

/* Writes n rows. Those after them must have been left alone. */
static void write_rows(void* rows, size_t row_bytes, unsigned n) {
  fwrite(rows, row_bytes, n, stdout);
  for (size_t i = n * row_bytes; i < MOST * row_bytes; ++i) {
    if (((uint8_t*)rows)[i] != 0) {
      exit(3);
    }
  }
}

static void exchange(enum Form form, unsigned n) {
  memset(pk, 0, sizeof pk);
  memset(sk, 0, sizeof sk);
  memset(ct, 0, sizeof ct);
  memset(ss, 0, sizeof ss);
  stream = 1;
  int status = keygen(form, n);
  stream = 2;
  status |= encaps(form, n);
  write_rows(pk, sizeof *pk, n);
  write_rows(sk, sizeof *sk, n);
  write_rows(ct, sizeof *ct, n);
  write_rows(ss, SABER_KEYBYTES, n);

  for (unsigned i = 1; i < n; i += 3) {
    ct[i][i] ^= 1;
  }
  memset(ss, 0, sizeof ss);
  status |= decaps(form, n);
  write_rows(ss, SABER_KEYBYTES, n);
  if (status != 0) {
    exit(4);
  }
}

int main(void) {
  exchange(kSingle, 1);
  exchange(kPair, 2);
  if (saber_batch_init() != 0) {
    return 5;
  }
  for (unsigned n = 0; n <= 17; ++n) {
    exchange(kBatch, n);
  }
  saber_batch_cleanup();
  exchange(kBatch, MOST);
  fputs(saber_batch_get_config(), stderr);
  return 0;
}
