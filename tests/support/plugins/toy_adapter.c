/* An adapter of a toy KEM whose secret key is expanded from a seed, at a known cost in
 * instructions. With SEED_KEY it stores the seed. DEAF makes a loaded key ignore the ciphertext's
 * last byte, and OTHER_SEED stores other bytes than keygen drew. */
#include <pqbatch/adapter.h>
#include <stdlib.h>

#include "toy.h"

#ifndef SEED_KEY
#define SEED_KEY 0
#endif
#ifndef LOADS
#define LOADS PQBATCH_LOADS_KEYS
#endif
#ifndef DEAF
#define DEAF 0
#endif
#ifndef OTHER_SEED
#define OTHER_SEED 0
#endif

static uint64_t word(const uint8_t* bytes) {
  uint64_t value = 0;
  memcpy(&value, bytes, WORD);
  return value;
}

static void store(uint8_t* bytes, uint64_t value) { memcpy(bytes, &value, WORD); }

static uint64_t import(const pqbatch_item* item) {
  __asm__ volatile(".rept 10000\nnop\n.endr");
  if (item->sk == NULL) {
    return word(item->pk);
  }
  return SEED_KEY ? mix(mix(word(item->sk) ^ OTHER_SEED, 2), 1) : word(item->sk + WORD);
}

static uint64_t key_of(const pqbatch_item* item) {
  return item->loaded != NULL ? word(item->loaded) : import(item);
}

bool adapter_open(size_t index, pqbatch_scheme* scheme) {
  *scheme = (pqbatch_scheme){.name = index == 0 ? "Toy_KEM" : "absent",
                             .library = "Toys",
                             .version = "1.2",
                             .backend = "by hand",
                             .kind = index == 0 ? PQBATCH_KIND_KEM : 0,
                             .abilities = LOADS | (SEED_KEY ? PQBATCH_SEED_KEY : 0),
                             .pk_bytes = WORD,
                             .sk_bytes = SEED_KEY ? WORD : 2 * WORD,
                             .ct_bytes = WORD,
                             .ss_bytes = WORD};
  return index < 2;
}

bool adapter_keygen(pqbatch_item* item) {
  pqbatch_random(item->sk, WORD);
  const uint64_t secret = mix(word(item->sk), 2);
  store(item->pk, mix(secret, 1));
  store(item->sk, SEED_KEY ? word(item->sk) ^ OTHER_SEED : secret);
  memcpy(item->sk + WORD, item->pk, item->scheme->sk_bytes - WORD);
  return true;
}

bool adapter_encaps(pqbatch_item* item) {
  const uint64_t pk = key_of(item);
  pqbatch_random(item->ct, WORD);
  store(item->ss, mix(word(item->ct), pk));
  store(item->ct, word(item->ct) ^ pk);
  return true;
}

bool adapter_decaps(pqbatch_item* item) {
  const uint64_t pk = key_of(item);
  const uint64_t heard = DEAF && item->loaded != NULL ? UINT64_MAX >> 8 : UINT64_MAX;
  store(item->ss, mix((word(item->ct) & heard) ^ pk, pk));
  return true;
}

bool adapter_load(pqbatch_item* item) {
  item->loaded = malloc(WORD);
  if (item->loaded != NULL) {
    store(item->loaded, import(item));
  }
  return item->loaded != NULL;
}

void adapter_unload(pqbatch_item* item) { free(item->loaded); }
