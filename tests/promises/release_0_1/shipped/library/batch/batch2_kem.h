/* Two items at a time, under the names of SABER_GOST's interface. See pqbatch_saber.h. */
#ifndef PQBATCH_SABER_BATCH2_KEM_H
#define PQBATCH_SABER_BATCH2_KEM_H

#include "../api.h"

#define crypto_kem_keypair2x PQBATCH_SABER_FUNCTION(keypair2x) /* (pk0, sk0, pk1, sk1) */
#define crypto_kem_enc2x PQBATCH_SABER_FUNCTION(enc2x)         /* (ct0, ss0, pk0, ct1, ss1, pk1) */
#define crypto_kem_dec2x PQBATCH_SABER_FUNCTION(dec2x)         /* (ss0, ct0, sk0, ss1, ct1, sk1) */

#endif
