/* OpenSSL's SLH-DSA (3.5 and later) as a plug-in, for the set WRAPPED_PRIMITIVE. `pqbatch peers`
 * builds it. Every item has its own key, so importing that key is part of what is timed. */
#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <pqbatch/plugin.h>

enum { MAX_N = 32 };
enum interface { PLAIN, WITH_CONTEXT, INTERNAL };

/* What OpenSSL says of the set, asked once by the entry. */
static size_t n;
static EVP_SIGNATURE* algorithm;

static uint8_t* at(const pqbatch_column* column, size_t item) {
  return column->data + item * column->stride;
}

static EVP_PKEY* generate(uint8_t* seed) {
  const OSSL_PARAM seeded[] = {OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_SLH_DSA_SEED, seed, 3 * n),
                               OSSL_PARAM_END};
  EVP_PKEY_CTX* context = EVP_PKEY_CTX_new_from_name(NULL, WRAPPED_PRIMITIVE, NULL);
  EVP_PKEY* key = NULL;
  if (EVP_PKEY_keygen_init(context) == 1 && EVP_PKEY_CTX_set_params(context, seeded) == 1) {
    EVP_PKEY_generate(context, &key);
  }
  EVP_PKEY_CTX_free(context);
  return key;
}

static int keygen(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    uint8_t seed[3 * MAX_N];
    call->random(call->random_source, item, seed, 3 * n);
    EVP_PKEY* key = generate(seed);
    size_t pk_bytes = 2 * n;
    size_t sk_bytes = 4 * n;
    const int done = key != NULL &&
                     EVP_PKEY_get_raw_public_key(key, at(&call->outputs[0], item), &pk_bytes) &&
                     EVP_PKEY_get_raw_private_key(key, at(&call->outputs[1], item), &sk_bytes);
    call->status[item] = done ? PQBATCH_OK : PQBATCH_ERROR;
    EVP_PKEY_free(key);
  }
  return PQBATCH_OK;
}

static int sign_all(pqbatch_call* call, enum interface interface) {
  const pqbatch_column* in = call->inputs;
  for (size_t item = 0; item < call->count; ++item) {
    uint8_t entropy[MAX_N];
    int deterministic = call->knobs[0] == 0;
    int encoding = interface != INTERNAL;
    OSSL_PARAM params[5] = {OSSL_PARAM_int(OSSL_SIGNATURE_PARAM_DETERMINISTIC, &deterministic),
                            OSSL_PARAM_int(OSSL_SIGNATURE_PARAM_MESSAGE_ENCODING, &encoding)};
    OSSL_PARAM* next = &params[2];
    if (!deterministic) {
      call->random(call->random_source, item, entropy, n);
      *next++ = OSSL_PARAM_construct_octet_string(OSSL_SIGNATURE_PARAM_TEST_ENTROPY, entropy, n);
    }
    if (interface == WITH_CONTEXT) {
      *next = OSSL_PARAM_construct_octet_string(OSSL_SIGNATURE_PARAM_CONTEXT_STRING,
                                                at(&in[2], item), in[2].lengths[item]);
    }
    EVP_PKEY* key =
        EVP_PKEY_new_raw_private_key_ex(NULL, WRAPPED_PRIMITIVE, NULL, at(&in[0], item), 4 * n);
    EVP_PKEY_CTX* context = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    size_t length = call->outputs[0].capacity;
    const int done = EVP_PKEY_sign_message_init(context, algorithm, params) == 1 &&
                     EVP_PKEY_sign(context, at(&call->outputs[0], item), &length, at(&in[1], item),
                                   in[1].lengths[item]) == 1;
    call->status[item] = done ? PQBATCH_OK : PQBATCH_ERROR;
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(key);
  }
  return PQBATCH_OK;
}

static int sign(void* state, pqbatch_call* call) { return (void)state, sign_all(call, PLAIN); }
static int sign_context(void* state, pqbatch_call* call) {
  return (void)state, sign_all(call, WITH_CONTEXT);
}
static int sign_internal(void* state, pqbatch_call* call) {
  return (void)state, sign_all(call, INTERNAL);
}

static int verify(void* state, pqbatch_call* call) {
  (void)state;
  const pqbatch_column* in = call->inputs;
  for (size_t item = 0; item < call->count; ++item) {
    EVP_PKEY* key =
        EVP_PKEY_new_raw_public_key_ex(NULL, WRAPPED_PRIMITIVE, NULL, at(&in[0], item), 2 * n);
    EVP_PKEY_CTX* context = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    const int valid = EVP_PKEY_verify_message_init(context, algorithm, NULL) == 1 &&
                      EVP_PKEY_verify(context, at(&in[2], item), in[2].lengths[item],
                                      at(&in[1], item), in[1].lengths[item]) == 1;
    call->status[item] = valid ? PQBATCH_OK : PQBATCH_REJECTED;
    EVP_PKEY_CTX_free(context);
    EVP_PKEY_free(key);
  }
  return PQBATCH_OK;
}

#define FIELD(name, flags) {sizeof(pqbatch_field), flags, name, 0}
#define SK FIELD("sk", PQBATCH_FIELD_SECRET)
#define MSG FIELD("msg", PQBATCH_FIELD_VARIABLE)

/* The entry fills in the sizes. */
static pqbatch_field keys[] = {FIELD("pk", 0), SK};
static pqbatch_field to_sign[] = {SK, MSG, FIELD("context", PQBATCH_FIELD_VARIABLE)};
static pqbatch_field signature[] = {FIELD("sig", 0)};
static pqbatch_field to_verify[] = {FIELD("pk", 0), MSG, FIELD("sig", PQBATCH_FIELD_VARIABLE)};

#define OPERATION(name, flags, inputs, input_count, outputs, output_count, run) \
  {sizeof(pqbatch_operation), flags, name, inputs, input_count, outputs, output_count, 0, run, 0, 0}

static const pqbatch_operation operations[] = {
    OPERATION("keygen", 0, NULL, 0, keys, 2, keygen),
    OPERATION("sign", 0, to_sign, 2, signature, 1, sign),
    OPERATION("verify", 0, to_verify, 3, NULL, 0, verify),
    OPERATION("sign-context", PQBATCH_OPERATION_UNTIMED, to_sign, 3, signature, 1, sign_context),
    OPERATION("sign-internal", PQBATCH_OPERATION_UNTIMED, to_sign, 2, signature, 1, sign_internal),
};

static const pqbatch_knob hedged = {
    .struct_size = sizeof hedged,
    .flags = PQBATCH_KNOB_CHANGES_OUTPUT,
    .name = "hedged",
    .help = "1 draws n random bytes for each signature; 0 is deterministic",
    .maximum = 1,
    .default_value = 1,
};

static const pqbatch_implementation implementation = {
    .struct_size = sizeof implementation,
    .primitive = WRAPPED_PRIMITIVE,
    .name = "openssl",
    .kind = PQBATCH_KIND_SIGNATURE,
    .lanes = 1,
    .operations = operations,
    .operation_count = sizeof operations / sizeof operations[0],
    .knobs = &hedged,
    .knob_count = 1,
};

/* Returns whether OpenSSL has the set, which it has if it takes a public key of some length. */
static int ask_sizes(void) {
  const uint8_t any[2 * MAX_N] = {0};
  for (n = 16; n <= MAX_N; n += 8) {
    EVP_PKEY* key = EVP_PKEY_new_raw_public_key_ex(NULL, WRAPPED_PRIMITIVE, NULL, any, 2 * n);
    if (key != NULL) {
      keys[0].size = to_verify[0].size = 2 * n;
      keys[1].size = to_sign[0].size = 4 * n;
      signature[0].size = to_verify[2].size = EVP_PKEY_get_size(key);
      EVP_PKEY_free(key);
      algorithm = EVP_SIGNATURE_fetch(NULL, WRAPPED_PRIMITIVE, NULL);
      break;
    }
  }
  return algorithm != NULL;
}

const pqbatch_plugin* pqbatch_plugin_entry(void) {
  static pqbatch_plugin plugin = {
      .abi_major = PQBATCH_ABI_MAJOR,
      .struct_size = sizeof plugin,
      .compiler = WRAPPED_COMPILER,
      .implementations = &implementation,
      .implementation_count = 1,
  };
  plugin.source = OpenSSL_version(OPENSSL_VERSION);
  plugin.flags = OpenSSL_version(OPENSSL_CFLAGS);
  return algorithm != NULL || ask_sizes() ? &plugin : NULL;
}
