/* One item at a time, under the names of SABER_GOST's interface. See pqbatch_saber.h.
 *
 * Each library's pkg-config file and CMake targets define its macro below. The libraries share no
 * exported symbol, so code compiled for one fails to link with the other. */
#ifndef PQBATCH_SABER_API_H
#define PQBATCH_SABER_API_H

#include "pqbatch_saber.h"

#if defined(PQBATCH_USE_SABER) && defined(PQBATCH_USE_SABER_GOST)
#error "these names could mean either library; include pqbatch_saber.h and use its full names"
#elif defined(PQBATCH_USE_SABER_GOST)
#define PQBATCH_SABER_FUNCTION(name) pqbatch_saber_gost_##name
#else
#define PQBATCH_SABER_FUNCTION(name) pqbatch_saber_##name
#endif

#define SABER_PUBLICKEYBYTES PQBATCH_SABER_PK_BYTES
#define SABER_SECRETKEYBYTES PQBATCH_SABER_SK_BYTES
#define SABER_CIPHERTEXTBYTES PQBATCH_SABER_CT_BYTES
#define SABER_BYTES_CCA_DEC PQBATCH_SABER_CT_BYTES
#define SABER_SHAREDSECRETBYTES PQBATCH_SABER_SS_BYTES
#define SABER_KEYBYTES PQBATCH_SABER_SS_BYTES

#define crypto_kem_keypair PQBATCH_SABER_FUNCTION(keypair) /* (pk, sk) */
#define crypto_kem_enc PQBATCH_SABER_FUNCTION(enc)         /* (ct, ss, pk) */
#define crypto_kem_dec PQBATCH_SABER_FUNCTION(dec)         /* (ss, ct, sk) */

#endif
