/* OpenSSL's ML-KEM, X25519MLKEM768, ML-DSA and SLH-DSA, through EVP. A loaded key is an
 * EVP_PKEY_CTX that holds it. Randomness goes in by the parameters that OpenSSL has for
 * known-answer tests. The hybrid has none, and gets it from a provider. */
#include <openssl/opensslv.h>
#if OPENSSL_VERSION_NUMBER < 0x30500000L
#error "OpenSSL has post-quantum schemes only from version 3.5"
#endif

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <openssl/rand.h>
#include <pqbatch/adapter.h>
#include <stdio.h>
#include <string.h>

enum { MOST_RANDOM_BYTES = 96, X25519_BYTES = 32 };
enum family { ML_KEM, HYBRID, ML_DSA, SLH_DSA };

typedef struct {
  const char* name;
  enum family family;
  size_t seed_bytes, noise_bytes; /* for a key, and for an encapsulation or a signature */
} parameter_set;

#define SLH_SETS(hash, bits, n)                                   \
  {"SLH-DSA-" hash "-" #bits "s", SLH_DSA, 3 * (size_t)(n), n}, { \
    "SLH-DSA-" hash "-" #bits "f", SLH_DSA, 3 * (size_t)(n), n    \
  }

static const parameter_set sets[] = {
    {"ML-KEM-512", ML_KEM, 64, 32},  {"ML-KEM-768", ML_KEM, 64, 32},
    {"ML-KEM-1024", ML_KEM, 64, 32}, {"ML-DSA-44", ML_DSA, 32, 32},
    {"ML-DSA-65", ML_DSA, 32, 32},   {"ML-DSA-87", ML_DSA, 32, 32},
    SLH_SETS("SHA2", 128, 16),       SLH_SETS("SHA2", 192, 24),
    SLH_SETS("SHA2", 256, 32),       SLH_SETS("SHAKE", 128, 16),
    SLH_SETS("SHAKE", 192, 24),      SLH_SETS("SHAKE", 256, 32),
    {"X25519MLKEM768", HYBRID, 0, 0}};

/* Fetched once, as OpenSSL advises. A plug-in opens one scheme. */
static EVP_SIGNATURE* algorithm;
/* The hybrid's own, so that no other plug-in gets its randomness. NULL is OpenSSL's default. */
static OSSL_LIB_CTX* library;

/* Where this thread's operation keeps its last request; NULL outside key generation and
 * encapsulation. OpenSSL also draws to test a key that it imports, which changes no output. */
static _Thread_local uint8_t* last_drawn;

static int provide_bytes(void* provider, int which, void* out, size_t length, unsigned strength) {
  (void)provider, (void)which, (void)strength;
  if (last_drawn == NULL) {
    return RAND_bytes(out, (int)length);
  }
  if (length > MOST_RANDOM_BYTES) {
    return 0;
  }
  pqbatch_random(last_drawn, length);
  memcpy(out, last_drawn, length);
  return 1;
}

static int start_provider(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* in,
                          const OSSL_DISPATCH** out, void** provider) {
  static const OSSL_DISPATCH functions[] = {
      {OSSL_FUNC_PROVIDER_RANDOM_BYTES, (void (*)(void))provide_bytes}, OSSL_DISPATCH_END};
  (void)handle, (void)in;
  *out = functions;
  *provider = NULL;
  return 1;
}

static bool provide_randomness(void) {
  library = OSSL_LIB_CTX_new();
  if (library == NULL || OSSL_PROVIDER_add_builtin(library, "pqbatch", start_provider) != 1) {
    return false;
  }
  OSSL_PROVIDER* provider = OSSL_PROVIDER_try_load(library, "pqbatch", 1);
  return provider != NULL && RAND_set1_random_provider(library, provider) == 1;
}

bool adapter_open(size_t index, pqbatch_scheme* scheme) {
  if (index >= sizeof sets / sizeof sets[0]) {
    return false;
  }
  const parameter_set* set = scheme->handle = &sets[index];
  scheme->name = set->name;
  scheme->library = "OpenSSL";
  scheme->version = OpenSSL_version(OPENSSL_VERSION_STRING);
  EVP_KEYMGMT* manager = EVP_KEYMGMT_fetch(NULL, set->name, NULL);
  if (manager == NULL) {
    return true;
  }
  static char backend[64];
  snprintf(backend, sizeof backend, "%s provider",
           OSSL_PROVIDER_get0_name(EVP_KEYMGMT_get0_provider(manager)));
  EVP_KEYMGMT_free(manager);
  if (set->family == HYBRID && !provide_randomness()) {
    return true;
  }
  scheme->backend = backend;
  const bool is_kem = set->family == ML_KEM || set->family == HYBRID;
  scheme->kind = is_kem ? PQBATCH_KIND_KEM : PQBATCH_KIND_SIGNATURE;
  scheme->abilities = PQBATCH_LOADS_KEYS;
  if (!is_kem) {
    algorithm = EVP_SIGNATURE_fetch(NULL, set->name, NULL);
    scheme->abilities |= PQBATCH_TAKES_CONTEXT | PQBATCH_HAS_INTERNAL_INTERFACE;
  }
  if (set->family == SLH_DSA) {
    scheme->abilities |= PQBATCH_CAN_SIGN_DETERMINISTICALLY;
  }
  return true;
}

bool adapter_keygen(pqbatch_item* item) {
  const parameter_set* set = item->scheme->handle;
  uint8_t seed[MOST_RANDOM_BYTES] = {0};
  const bool is_hybrid = set->family == HYBRID;
  if (is_hybrid) {
    last_drawn = seed;
  } else {
    pqbatch_random(seed, set->seed_bytes);
  }
  /* The three other families all give the parameter this name. */
  const OSSL_PARAM seeded[] = {
      OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_ML_KEM_SEED, seed, set->seed_bytes), OSSL_PARAM_END};
  EVP_PKEY_CTX* context = EVP_PKEY_CTX_new_from_name(library, set->name, NULL);
  EVP_PKEY* key = NULL;
  size_t pk_bytes = item->scheme->pk_bytes;
  size_t sk_bytes = item->scheme->sk_bytes;
  const bool is_done = EVP_PKEY_keygen_init(context) == 1 &&
                       (is_hybrid || EVP_PKEY_CTX_set_params(context, seeded) == 1) &&
                       EVP_PKEY_generate(context, &key) == 1 &&
                       EVP_PKEY_get_raw_public_key(key, item->pk, &pk_bytes) == 1 &&
                       EVP_PKEY_get_raw_private_key(key, item->sk, &sk_bytes) == 1;
  last_drawn = NULL;
  if (is_hybrid && is_done) {
    /* The same key as RFC 7748 stores it: OpenSSL has already set the bits that X25519 ignores. */
    memcpy(item->sk + item->scheme->sk_bytes - X25519_BYTES, seed, X25519_BYTES);
  }
  EVP_PKEY_free(key);
  EVP_PKEY_CTX_free(context);
  return is_done;
}

static EVP_PKEY_CTX* import(const pqbatch_item* item) {
  const pqbatch_scheme* scheme = item->scheme;
  EVP_PKEY* key =
      item->sk != NULL
          ? EVP_PKEY_new_raw_private_key_ex(library, scheme->name, NULL, item->sk, scheme->sk_bytes)
          : EVP_PKEY_new_raw_public_key_ex(library, scheme->name, NULL, item->pk, scheme->pk_bytes);
  EVP_PKEY_CTX* context = key != NULL ? EVP_PKEY_CTX_new_from_pkey(library, key, NULL) : NULL;
  EVP_PKEY_free(key);
  return context;
}

bool adapter_load(pqbatch_item* item) { return (item->loaded = import(item)) != NULL; }
void adapter_unload(pqbatch_item* item) { EVP_PKEY_CTX_free(item->loaded); }

static bool with_key(pqbatch_item* item, bool (*operation)(EVP_PKEY_CTX*, pqbatch_item*)) {
  if (item->loaded != NULL) {
    return operation(item->loaded, item);
  }
  EVP_PKEY_CTX* context = import(item);
  const bool is_done = context != NULL && operation(context, item);
  EVP_PKEY_CTX_free(context);
  return is_done;
}

static bool encaps(EVP_PKEY_CTX* context, pqbatch_item* item) {
  const parameter_set* set = item->scheme->handle;
  uint8_t m[MOST_RANDOM_BYTES];
  const bool is_hybrid = set->family == HYBRID;
  if (is_hybrid) {
    last_drawn = m;
  } else {
    pqbatch_random(m, set->noise_bytes);
  }
  const OSSL_PARAM seeded[] = {OSSL_PARAM_octet_string(OSSL_KEM_PARAM_IKME, m, set->noise_bytes),
                               OSSL_PARAM_END};
  size_t ct_bytes = item->scheme->ct_bytes;
  size_t ss_bytes = item->scheme->ss_bytes;
  const bool is_done = EVP_PKEY_encapsulate_init(context, is_hybrid ? NULL : seeded) == 1 &&
                       EVP_PKEY_encapsulate(context, item->ct, &ct_bytes, item->ss, &ss_bytes) == 1;
  last_drawn = NULL;
  return is_done;
}

static bool decaps(EVP_PKEY_CTX* context, pqbatch_item* item) {
  size_t ss_bytes = item->scheme->ss_bytes;
  return EVP_PKEY_decapsulate_init(context, NULL) == 1 &&
         EVP_PKEY_decapsulate(context, item->ss, &ss_bytes, item->ct, item->scheme->ct_bytes) == 1;
}

/* Sets the parameters that signing and verifying share, and returns the place after them. */
static OSSL_PARAM* describe_message(const pqbatch_item* item, OSSL_PARAM* next) {
  static int unencoded = 0;
  if (item->is_internal) {
    *next++ = OSSL_PARAM_construct_int(OSSL_SIGNATURE_PARAM_MESSAGE_ENCODING, &unencoded);
  }
  if (item->context != NULL) {
    *next++ = OSSL_PARAM_construct_octet_string(OSSL_SIGNATURE_PARAM_CONTEXT_STRING, item->context,
                                                item->context_bytes);
  }
  return next;
}

static bool sign(EVP_PKEY_CTX* context, pqbatch_item* item) {
  const parameter_set* set = item->scheme->handle;
  uint8_t noise[MOST_RANDOM_BYTES];
  int yes = 1;
  OSSL_PARAM params[4] = {OSSL_PARAM_END};
  OSSL_PARAM* next = describe_message(item, params);
  if (item->is_deterministic) {
    *next = OSSL_PARAM_construct_int(OSSL_SIGNATURE_PARAM_DETERMINISTIC, &yes);
  } else {
    pqbatch_random(noise, set->noise_bytes);
    *next = OSSL_PARAM_construct_octet_string(OSSL_SIGNATURE_PARAM_TEST_ENTROPY, noise,
                                              set->noise_bytes);
  }
  return EVP_PKEY_sign_message_init(context, algorithm, params) == 1 &&
         EVP_PKEY_sign(context, item->sig, &item->sig_bytes, item->msg, item->msg_bytes) == 1;
}

static bool verify(EVP_PKEY_CTX* context, pqbatch_item* item) {
  OSSL_PARAM params[3] = {OSSL_PARAM_END};
  describe_message(item, params);
  return EVP_PKEY_verify_message_init(context, algorithm, params) == 1 &&
         EVP_PKEY_verify(context, item->sig, item->sig_bytes, item->msg, item->msg_bytes) == 1;
}

bool adapter_encaps(pqbatch_item* item) { return with_key(item, encaps); }
bool adapter_decaps(pqbatch_item* item) { return with_key(item, decaps); }
bool adapter_sign(pqbatch_item* item) { return with_key(item, sign); }
bool adapter_verify(pqbatch_item* item) { return with_key(item, verify); }
