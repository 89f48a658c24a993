/* One program with both libraries: each opens its own ciphertexts, and not the other's. */
#include <pqbatch_saber.h>
#include <string.h>

int main(void) {
  uint8_t pk[PQBATCH_SABER_PK_BYTES];
  uint8_t sk[PQBATCH_SABER_SK_BYTES];
  uint8_t ct[PQBATCH_SABER_CT_BYTES];
  uint8_t sent[PQBATCH_SABER_SS_BYTES];
  uint8_t saber[sizeof sent];
  uint8_t gost[sizeof sent];

  if (pqbatch_saber_keypair(pk, sk) || pqbatch_saber_enc(ct, sent, pk) ||
      pqbatch_saber_dec(saber, ct, sk) || pqbatch_saber_gost_dec(gost, ct, sk) ||
      memcmp(sent, saber, sizeof sent) != 0 || memcmp(sent, gost, sizeof sent) == 0) {
    return 1;
  }
  return pqbatch_saber_gost_keypair(pk, sk) || pqbatch_saber_gost_enc(ct, sent, pk) ||
         pqbatch_saber_dec(saber, ct, sk) || pqbatch_saber_gost_dec(gost, ct, sk) ||
         memcmp(sent, saber, sizeof sent) == 0 || memcmp(sent, gost, sizeof sent) != 0;
}
