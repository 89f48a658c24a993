/* Any number of items, under the names of SABER_GOST's interface. See pqbatch_saber.h. */
#ifndef PQBATCH_SABER_BATCH_KEM_H
#define PQBATCH_SABER_BATCH_KEM_H

#include "../api.h"

#define saber_batch_keygen PQBATCH_SABER_FUNCTION(batch_keygen) /* (pk, sk, n) */
#define saber_batch_encaps PQBATCH_SABER_FUNCTION(batch_encaps) /* (ct, ss, pk, n) */
#define saber_batch_decaps PQBATCH_SABER_FUNCTION(batch_decaps) /* (ss, ct, sk, n) */

#define saber_batch_init PQBATCH_SABER_FUNCTION(batch_init)
#define saber_batch_cleanup PQBATCH_SABER_FUNCTION(batch_cleanup)
#define saber_batch_get_config PQBATCH_SABER_FUNCTION(batch_get_config)

#endif
