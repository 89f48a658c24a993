/* AWS-LC's ML-KEM and ML-DSA, through EVP. A loaded key is an EVP_PKEY. Its X25519MLKEM768 is part
 * of its TLS library, so that is put together here from the same two halves. */
#include <openssl/crypto.h>
#include <openssl/curve25519.h>
#include <openssl/evp.h>
#include <openssl/experimental/kem_deterministic_api.h>
#include <openssl/nid.h>
#include <pqbatch/adapter.h>

/* EVP cannot be given a signature's randomness. It ends in these functions, which can. */
typedef int signer(const uint8_t* sk, uint8_t* sig, size_t* sig_bytes, const uint8_t* msg,
                   size_t msg_bytes, const uint8_t* prefix, size_t prefix_bytes,
                   const uint8_t* rnd);
signer ml_dsa_44_sign_internal, ml_dsa_65_sign_internal, ml_dsa_87_sign_internal;

typedef struct {
  const char* name;
  int nid;
  signer* sign;       /* NULL for a KEM */
  size_t curve_bytes; /* of X25519, at the end of each of a hybrid's strings */
} parameter_set;

static const parameter_set sets[] = {
    {"ML-KEM-512", NID_MLKEM512, NULL, 0},
    {"ML-KEM-768", NID_MLKEM768, NULL, 0},
    {"ML-KEM-1024", NID_MLKEM1024, NULL, 0},
    {"X25519MLKEM768", NID_MLKEM768, NULL, X25519_PUBLIC_VALUE_LEN},
    {"ML-DSA-44", NID_MLDSA44, ml_dsa_44_sign_internal, 0},
    {"ML-DSA-65", NID_MLDSA65, ml_dsa_65_sign_internal, 0},
    {"ML-DSA-87", NID_MLDSA87, ml_dsa_87_sign_internal, 0}};

static size_t curve_bytes(const pqbatch_item* item) {
  return ((const parameter_set*)item->scheme->handle)->curve_bytes;
}

static void generate_on_curve(uint8_t* pk, uint8_t* sk) {
  pqbatch_random(sk, X25519_PRIVATE_KEY_LEN);
  X25519_public_from_private(pk, sk);
}

bool adapter_open(size_t index, pqbatch_scheme* scheme) {
  if (index >= sizeof sets / sizeof sets[0]) {
    return false;
  }
  CRYPTO_library_init(); /* which finds the processor's features */
  const parameter_set* set = scheme->handle = &sets[index];
  scheme->name = set->name;
  scheme->library = "AWS-LC";
  scheme->version = AWSLC_VERSION_NUMBER_STRING;
  scheme->kind = set->sign == NULL ? PQBATCH_KIND_KEM : PQBATCH_KIND_SIGNATURE;
  scheme->abilities = PQBATCH_LOADS_KEYS;
  return true;
}

static EVP_PKEY* generate(const parameter_set* set) {
  uint8_t seed[64];
  size_t seed_bytes = set->sign == NULL ? 64 : 32;
  pqbatch_random(seed, seed_bytes);
  if (set->sign != NULL) {
    return EVP_PKEY_pqdsa_new_raw_private_key(set->nid, seed, seed_bytes);
  }
  EVP_PKEY* key = NULL;
  EVP_PKEY_CTX* context = EVP_PKEY_CTX_new_id(EVP_PKEY_KEM, NULL);
  if (EVP_PKEY_CTX_kem_set_params(context, set->nid) && EVP_PKEY_keygen_init(context)) {
    EVP_PKEY_keygen_deterministic(context, &key, seed, &seed_bytes);
  }
  EVP_PKEY_CTX_free(context);
  return key;
}

bool adapter_keygen(pqbatch_item* item) {
  EVP_PKEY* key = generate(item->scheme->handle);
  size_t pk_bytes = item->scheme->pk_bytes - curve_bytes(item);
  size_t sk_bytes = item->scheme->sk_bytes - curve_bytes(item);
  const bool is_done = key != NULL && EVP_PKEY_get_raw_public_key(key, item->pk, &pk_bytes) &&
                       EVP_PKEY_get_raw_private_key(key, item->sk, &sk_bytes);
  EVP_PKEY_free(key);
  if (is_done && curve_bytes(item) != 0) {
    generate_on_curve(item->pk + pk_bytes, item->sk + sk_bytes);
  }
  return is_done;
}

static EVP_PKEY* import(const pqbatch_item* item) {
  const pqbatch_scheme* scheme = item->scheme;
  const parameter_set* set = scheme->handle;
  const bool is_kem = set->sign == NULL;
  if (item->sk != NULL) {
    return (is_kem ? EVP_PKEY_kem_new_raw_secret_key : EVP_PKEY_pqdsa_new_raw_private_key)(
        set->nid, item->sk, scheme->sk_bytes - set->curve_bytes);
  }
  return (is_kem ? EVP_PKEY_kem_new_raw_public_key : EVP_PKEY_pqdsa_new_raw_public_key)(
      set->nid, item->pk, scheme->pk_bytes - set->curve_bytes);
}

bool adapter_load(pqbatch_item* item) { return (item->loaded = import(item)) != NULL; }
void adapter_unload(pqbatch_item* item) { EVP_PKEY_free(item->loaded); }

static bool with_key(pqbatch_item* item, bool (*operation)(EVP_PKEY*, pqbatch_item*)) {
  if (item->loaded != NULL) {
    return operation(item->loaded, item);
  }
  EVP_PKEY* key = import(item);
  const bool is_done = key != NULL && operation(key, item);
  EVP_PKEY_free(key);
  return is_done;
}

static bool encaps(EVP_PKEY* key, pqbatch_item* item) {
  uint8_t m[32];
  size_t m_bytes = sizeof m;
  size_t ct_bytes = item->scheme->ct_bytes - curve_bytes(item);
  size_t ss_bytes = item->scheme->ss_bytes - curve_bytes(item);
  pqbatch_random(m, m_bytes);
  EVP_PKEY_CTX* context = EVP_PKEY_CTX_new(key, NULL);
  const bool is_done = EVP_PKEY_encapsulate_deterministic(context, item->ct, &ct_bytes, item->ss,
                                                          &ss_bytes, m, &m_bytes);
  EVP_PKEY_CTX_free(context);
  if (!is_done || curve_bytes(item) == 0) {
    return is_done;
  }
  uint8_t sk[X25519_PRIVATE_KEY_LEN];
  generate_on_curve(item->ct + ct_bytes, sk);
  return X25519(item->ss + ss_bytes, sk, item->pk + item->scheme->pk_bytes - curve_bytes(item));
}

static bool decaps(EVP_PKEY* key, pqbatch_item* item) {
  const size_t sk_bytes = item->scheme->sk_bytes - curve_bytes(item);
  const size_t ct_bytes = item->scheme->ct_bytes - curve_bytes(item);
  size_t ss_bytes = item->scheme->ss_bytes - curve_bytes(item);
  EVP_PKEY_CTX* context = EVP_PKEY_CTX_new(key, NULL);
  const bool is_done = EVP_PKEY_decapsulate(context, item->ss, &ss_bytes, item->ct, ct_bytes);
  EVP_PKEY_CTX_free(context);
  return is_done && (curve_bytes(item) == 0 ||
                     X25519(item->ss + ss_bytes, item->sk + sk_bytes, item->ct + ct_bytes));
}

/* An EVP_PKEY keeps the very bytes that it was given, once it has checked them. */
static bool sign(EVP_PKEY* key, pqbatch_item* item) {
  (void)key;
  const parameter_set* set = item->scheme->handle;
  const uint8_t empty_context[2] = {0, 0};
  uint8_t rnd[32];
  pqbatch_random(rnd, sizeof rnd);
  return set->sign(item->sk, item->sig, &item->sig_bytes, item->msg, item->msg_bytes, empty_context,
                   sizeof empty_context, rnd) == 1;
}

static bool verify(EVP_PKEY* key, pqbatch_item* item) {
  EVP_MD_CTX context;
  EVP_MD_CTX_init(&context);
  const bool is_valid =
      EVP_DigestVerifyInit(&context, NULL, NULL, NULL, key) &&
      EVP_DigestVerify(&context, item->sig, item->sig_bytes, item->msg, item->msg_bytes) == 1;
  EVP_MD_CTX_cleanup(&context);
  return is_valid;
}

bool adapter_encaps(pqbatch_item* item) { return with_key(item, encaps); }
bool adapter_decaps(pqbatch_item* item) { return with_key(item, decaps); }
bool adapter_sign(pqbatch_item* item) { return with_key(item, sign); }
bool adapter_verify(pqbatch_item* item) { return with_key(item, verify); }
