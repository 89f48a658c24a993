/* Presents a PQClean implementation as a plug-in. It is compiled for the baseline CPU, with the
 * implementation's api.h and a generated wrapped.h that defines the WRAPPED_ macros. */
#include <pqbatch/plugin.h>

#include "api.h"
#include "randombytes.h"
#include "wrapped.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FIELD(name, size, flags) {sizeof(pqbatch_field), flags, name, size}
#define PK FIELD("pk", WRAPPED(CRYPTO_PUBLICKEYBYTES), 0)
#define SK FIELD("sk", WRAPPED(CRYPTO_SECRETKEYBYTES), PQBATCH_FIELD_SECRET)

#define IN(field) (call->inputs[field].data + item * call->inputs[field].stride)
#define OUT(field) (call->outputs[field].data + item * call->outputs[field].stride)
#define IN_LENGTH(field) (call->inputs[field].lengths[item])
#define OUT_LENGTH(field) (&call->outputs[field].lengths[item])

/* PQClean's randombytes takes no context, so the item at hand is kept for each thread. */
static _Thread_local struct {
  const pqbatch_call* call;
  size_t item;
} current;

int randombytes(uint8_t* output, size_t n) {
  current.call->random(current.call->random_source, current.item, output, n);
  return 0;
}

/* Defines an operation that evaluates `result` for each item; 0 is success, as in PQClean. */
#define FOR_EACH_ITEM(name, failure, result)                     \
  static int name(void* state, pqbatch_call* call) {             \
    (void)state;                                                 \
    current.call = call;                                         \
    for (size_t item = 0; item < call->count; ++item) {          \
      current.item = item;                                       \
      call->status[item] = (result) == 0 ? PQBATCH_OK : failure; \
    }                                                            \
    return PQBATCH_OK;                                           \
  }

#define OPERATION(title, function) \
  .struct_size = sizeof(pqbatch_operation), .name = (title), .run = (function)
#define INPUTS(fields) .inputs = (fields), .input_count = COUNT(fields)
#define OUTPUTS(fields) .outputs = (fields), .output_count = COUNT(fields)

static const pqbatch_field key_pair[] = {PK, SK};

#if WRAPPED_IS_KEM

#define KIND PQBATCH_KIND_KEM
#define CT FIELD("ct", WRAPPED(CRYPTO_CIPHERTEXTBYTES), 0)
#define SS FIELD("ss", WRAPPED(CRYPTO_BYTES), PQBATCH_FIELD_SECRET)

FOR_EACH_ITEM(run_keygen, PQBATCH_ERROR, WRAPPED(crypto_kem_keypair)(OUT(0), OUT(1)))
FOR_EACH_ITEM(run_encaps, PQBATCH_REJECTED, WRAPPED(crypto_kem_enc)(OUT(0), OUT(1), IN(0)))
FOR_EACH_ITEM(run_decaps, PQBATCH_REJECTED, WRAPPED(crypto_kem_dec)(OUT(0), IN(1), IN(0)))

static const pqbatch_field encaps_inputs[] = {PK};
static const pqbatch_field encaps_outputs[] = {CT, SS};
static const pqbatch_field decaps_inputs[] = {SK, CT};
static const pqbatch_field decaps_outputs[] = {SS};

static const pqbatch_operation operations[] = {
    {OPERATION("keygen", run_keygen), OUTPUTS(key_pair)},
    {OPERATION("encaps", run_encaps), INPUTS(encaps_inputs), OUTPUTS(encaps_outputs)},
    {OPERATION("decaps", run_decaps), INPUTS(decaps_inputs), OUTPUTS(decaps_outputs)},
};

#else

#define KIND PQBATCH_KIND_SIGNATURE
#define MSG FIELD("msg", 0, PQBATCH_FIELD_VARIABLE)
#define SIG FIELD("sig", WRAPPED(CRYPTO_BYTES), PQBATCH_FIELD_VARIABLE)
#define SM FIELD("sm", WRAPPED(CRYPTO_BYTES), PQBATCH_FIELD_VARIABLE)

FOR_EACH_ITEM(run_keygen, PQBATCH_ERROR, WRAPPED(crypto_sign_keypair)(OUT(0), OUT(1)))
FOR_EACH_ITEM(run_sign, PQBATCH_ERROR,
              WRAPPED(crypto_sign_signature)(OUT(0), OUT_LENGTH(0), IN(1), IN_LENGTH(1), IN(0)))
FOR_EACH_ITEM(run_verify, PQBATCH_REJECTED,
              WRAPPED(crypto_sign_verify)(IN(2), IN_LENGTH(2), IN(1), IN_LENGTH(1), IN(0)))
FOR_EACH_ITEM(run_sign_attached, PQBATCH_ERROR,
              WRAPPED(crypto_sign)(OUT(0), OUT_LENGTH(0), IN(1), IN_LENGTH(1), IN(0)))

static const pqbatch_field sign_inputs[] = {SK, MSG};
static const pqbatch_field sign_outputs[] = {SIG};
static const pqbatch_field verify_inputs[] = {PK, MSG, SIG};
static const pqbatch_field attached_outputs[] = {SM};

static const pqbatch_operation operations[] = {
    {OPERATION("keygen", run_keygen), OUTPUTS(key_pair)},
    {OPERATION("sign", run_sign), INPUTS(sign_inputs), OUTPUTS(sign_outputs)},
    {OPERATION("verify", run_verify), INPUTS(verify_inputs)},
    {OPERATION("sign-attached", run_sign_attached), INPUTS(sign_inputs), OUTPUTS(attached_outputs),
     .flags = PQBATCH_OPERATION_UNTIMED},
};

#endif

static const pqbatch_implementation implementation = {
    .struct_size = sizeof implementation,
    .primitive = WRAPPED_PRIMITIVE,
    .name = WRAPPED_NAME,
    .kind = KIND,
    .lanes = 1,
    .cpu_features = WRAPPED_CPU_FEATURES,
    .kat_sha256 = WRAPPED_KAT_SHA256,
    .kat_generator = WRAPPED_KAT_GENERATOR,
    .operations = operations,
    .operation_count = COUNT(operations),
};

const pqbatch_plugin* pqbatch_plugin_entry(void) {
  static const pqbatch_plugin plugin = {
      .abi_major = PQBATCH_ABI_MAJOR,
      .struct_size = sizeof plugin,
      .compiler = WRAPPED_COMPILER,
      .flags = WRAPPED_FLAGS,
      .source = WRAPPED_SOURCE,
      .implementations = &implementation,
      .implementation_count = 1,
  };
  return &plugin;
}
