/* Presents one scheme of an adapter as a plug-in. The generated scheme.h says which, in macros
 * (see plugins.py), so that describing the plug-in runs none of the library's code. */
#include <pqbatch/adapter.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "scheme.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static pqbatch_scheme scheme = {.pk_bytes = SCHEME_PK_BYTES,
                                .sk_bytes = SCHEME_SK_BYTES,
                                .ct_bytes = SCHEME_CT_BYTES,
                                .ss_bytes = SCHEME_SS_BYTES,
                                .sig_bytes = SCHEME_SIG_BYTES};

/* Randomness takes no context, so the item at hand is kept for each thread. */
static _Thread_local const pqbatch_call* current_call;
static _Thread_local size_t current_item;

void pqbatch_random(uint8_t* out, size_t length) {
  current_call->random(current_call->random_source, current_item, out, length);
}

static void open_scheme(void) { adapter_open(SCHEME_INDEX, &scheme); }

/* The state has room for the loaded key of each item. */
static int create(const pqbatch_setup* setup, void** state) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_scheme);
  if (scheme.kind == 0) {
    snprintf(setup->reason, setup->reason_capacity, "its library does not offer it here");
    return PQBATCH_UNAVAILABLE;
  }
  snprintf(setup->reason, setup->reason_capacity, "%s", scheme.backend ? scheme.backend : "");
  return (*state = calloc(setup->max_count, sizeof(void*))) ? PQBATCH_OK : PQBATCH_ERROR;
}

enum field { END, PK, SK, CT, SS, MSG, CONTEXT, SIG };

/* How one operation is done. */
typedef struct {
  bool (*code)(pqbatch_item* item);
  int failure;
  enum field inputs[5], outputs[3];
  bool is_internal;
} method;

static void place(pqbatch_item* item, enum field field, const pqbatch_column* column, size_t i) {
  uint8_t** const places[] = {[PK] = &item->pk,          [SK] = &item->sk,   [CT] = &item->ct,
                              [SS] = &item->ss,          [MSG] = &item->msg, [SIG] = &item->sig,
                              [CONTEXT] = &item->context};
  size_t* const lengths[] = {
      [MSG] = &item->msg_bytes, [CONTEXT] = &item->context_bytes, [SIG] = &item->sig_bytes};
  *places[field] = column->data + i * column->stride;
  if (field >= MSG) {
    *lengths[field] = column->lengths[i];
  }
}

static pqbatch_item item_of(const method* how, const pqbatch_call* call, size_t i) {
  pqbatch_item item = {.scheme = &scheme, .is_internal = how->is_internal};
  item.is_deterministic = SCHEME_CAN_SIGN_DETERMINISTICALLY && call->knobs[0] == 0;
  for (size_t f = 0; how->inputs[f] != END; ++f) {
    place(&item, how->inputs[f], &call->inputs[f], i);
  }
  for (size_t f = 0; how->outputs[f] != END; ++f) {
    place(&item, how->outputs[f], &call->outputs[f], i);
  }
  if (how->outputs[0] == SIG) {
    item.sig_bytes = call->outputs[0].capacity;
  }
  current_call = call, current_item = i;
  return item;
}

/* Item i has the loaded key keys[i * step], which is NULL if it was refused. With no keys, each
 * item starts from its bytes. */
static int run_items(const method* how, pqbatch_call* call, void* const* keys, size_t step) {
  for (size_t i = 0; i < call->count; ++i) {
    pqbatch_item item = item_of(how, call, i);
    item.loaded = keys != NULL ? keys[i * step] : NULL;
    const bool is_done = (keys == NULL || item.loaded != NULL) && how->code(&item);
    call->status[i] = is_done ? PQBATCH_OK : how->failure;
    if (how->outputs[0] == SIG) {
      call->outputs[0].lengths[i] = item.sig_bytes;
    }
  }
  return PQBATCH_OK;
}

#define METHOD(name, ...)                                         \
  static const method name##_method = {__VA_ARGS__};              \
  static int name(void* state, pqbatch_call* call) {              \
    return (void)state, run_items(&name##_method, call, NULL, 0); \
  }

#define FIELD(name, size, flags) {sizeof(pqbatch_field), flags, name, size}
#define PK_FIELD(flags) FIELD("pk", SCHEME_PK_BYTES, flags)
#define SK_FIELD(flags)        \
  FIELD("sk", SCHEME_SK_BYTES, \
        (flags) | PQBATCH_FIELD_SECRET | SCHEME_SEED_KEY * PQBATCH_FIELD_SEED)
#define CT_FIELD FIELD("ct", SCHEME_CT_BYTES, 0)
#define SS_FIELD FIELD("ss", SCHEME_SS_BYTES, PQBATCH_FIELD_SECRET)
#define MSG_FIELD FIELD("msg", 0, PQBATCH_FIELD_VARIABLE)
#define CONTEXT_FIELD FIELD("context", 0, PQBATCH_FIELD_VARIABLE)
#define SIG_FIELD FIELD("sig", SCHEME_SIG_BYTES, PQBATCH_FIELD_VARIABLE)

#define FIELDS(...) ((const pqbatch_field[]){__VA_ARGS__})
#define INPUTS(...) .inputs = FIELDS(__VA_ARGS__), .input_count = COUNT(FIELDS(__VA_ARGS__))
#define OUTPUTS(...) .outputs = FIELDS(__VA_ARGS__), .output_count = COUNT(FIELDS(__VA_ARGS__))
#define OPERATION(title, function, traits) \
  .struct_size = sizeof(pqbatch_operation), .name = (title), .run = (function), .flags = (traits)
#define TIMED(title, function) OPERATION(title, function, PQBATCH_OPERATION_LOOP)
#define UNTIMED(title, function) OPERATION(title, function, PQBATCH_OPERATION_UNTIMED)

#if SCHEME_LOADS_KEYS

static int load_keys(const method* how, void** keys, const pqbatch_call* call, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    pqbatch_item item = item_of(how, call, i);
    keys[i] = adapter_load(&item) ? item.loaded : NULL;
  }
  return PQBATCH_OK;
}

static int unload_keys(const method* how, void** keys, const pqbatch_call* call, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    pqbatch_item item = item_of(how, call, i);
    if ((item.loaded = keys[i]) != NULL) {
      adapter_unload(&item);
    }
  }
  return PQBATCH_OK;
}

/* Under one key the import is timed, once for the batch. With loaded keys it is not timed. */
#define KEYED_METHOD(name, ...)                                  \
  METHOD(name, __VA_ARGS__)                                      \
  static int name##_samekey(void* keys, pqbatch_call* call) {    \
    load_keys(&name##_method, keys, call, 1);                    \
    run_items(&name##_method, call, keys, 0);                    \
    return unload_keys(&name##_method, keys, call, 1);           \
  }                                                              \
  static int name##_load(void* keys, pqbatch_call* call) {       \
    return load_keys(&name##_method, keys, call, call->count);   \
  }                                                              \
  static int name##_loaded(void* keys, pqbatch_call* call) {     \
    return run_items(&name##_method, call, keys, 1);             \
  }                                                              \
  static int name##_store(void* keys, pqbatch_call* call) {      \
    return unload_keys(&name##_method, keys, call, call->count); \
  }
#define KEYED(name, SIDES)                                                                      \
  {TIMED(#name, name), SIDES(0)},                                                               \
      {TIMED(#name "-samekey", name##_samekey), SIDES(PQBATCH_FIELD_SHARED)}, {                 \
    TIMED(#name "-loaded", name##_loaded), SIDES(0), .load = name##_load, .store = name##_store \
  }

#else

/* It can only repeat itself under one key, and may still be the fastest there. */
#define KEYED_METHOD METHOD
#define KEYED(name, SIDES) \
  {TIMED(#name, name), SIDES(0)}, { TIMED(#name "-samekey", name), SIDES(PQBATCH_FIELD_SHARED) }

#endif

METHOD(keygen, adapter_keygen, PQBATCH_ERROR, {END}, {PK, SK}, false)

#if SCHEME_IS_KEM

KEYED_METHOD(encaps, adapter_encaps, PQBATCH_REJECTED, {PK}, {CT, SS}, false)
KEYED_METHOD(decaps, adapter_decaps, PQBATCH_REJECTED, {SK, CT}, {SS}, false)
#define ENCAPS(key) INPUTS(PK_FIELD(key)), OUTPUTS(CT_FIELD, SS_FIELD)
#define DECAPS(key) INPUTS(SK_FIELD(key), CT_FIELD), OUTPUTS(SS_FIELD)

#else

KEYED_METHOD(sign, adapter_sign, PQBATCH_ERROR, {SK, MSG}, {SIG}, false)
KEYED_METHOD(verify, adapter_verify, PQBATCH_REJECTED, {PK, MSG, SIG}, {END}, false)
#define SIGN(key) INPUTS(SK_FIELD(key), MSG_FIELD), OUTPUTS(SIG_FIELD)
#define VERIFY(key) INPUTS(PK_FIELD(key), MSG_FIELD, SIG_FIELD)

#endif

#if SCHEME_TAKES_CONTEXT
METHOD(sign_context, adapter_sign, PQBATCH_ERROR, {SK, MSG, CONTEXT}, {SIG}, false)
METHOD(verify_context, adapter_verify, PQBATCH_REJECTED, {PK, MSG, CONTEXT, SIG}, {END}, false)
#endif
#if SCHEME_HAS_INTERNAL_INTERFACE
METHOD(sign_internal, adapter_sign, PQBATCH_ERROR, {SK, MSG}, {SIG}, true)
METHOD(verify_internal, adapter_verify, PQBATCH_REJECTED, {PK, MSG, SIG}, {END}, true)
#endif

static const pqbatch_operation operations[] = {
    {TIMED("keygen", keygen), OUTPUTS(PK_FIELD(0), SK_FIELD(0))},
#if SCHEME_IS_KEM
    KEYED(encaps, ENCAPS),
    KEYED(decaps, DECAPS),
#else
    KEYED(sign, SIGN),
    KEYED(verify, VERIFY),
#endif
#if SCHEME_TAKES_CONTEXT
    {UNTIMED("sign-context", sign_context), INPUTS(SK_FIELD(0), MSG_FIELD, CONTEXT_FIELD),
     OUTPUTS(SIG_FIELD)},
    {UNTIMED("verify-context", verify_context),
     INPUTS(PK_FIELD(0), MSG_FIELD, CONTEXT_FIELD, SIG_FIELD)},
#endif
#if SCHEME_HAS_INTERNAL_INTERFACE
    {UNTIMED("sign-internal", sign_internal), SIGN(0)},
    {UNTIMED("verify-internal", verify_internal), VERIFY(0)},
#endif
};

static const pqbatch_knob hedged = {
    .struct_size = sizeof hedged,
    .flags = PQBATCH_KNOB_CHANGES_OUTPUT,
    .name = "hedged",
    .help = "1 draws random bytes for each signature; 0 is deterministic",
    .maximum = 1,
    .default_value = 1,
};

static const pqbatch_implementation implementation = {
    .struct_size = sizeof implementation,
    .flags = SCHEME_HAS_OWN_RUNTIME * PQBATCH_OWN_RUNTIME |
             SCHEME_CLAIMS_CONSTANT_TIME * PQBATCH_CLAIMS_CONSTANT_TIME,
    .primitive = SCHEME_PRIMITIVE,
    .name = SCHEME_NAME,
    .kind = SCHEME_IS_KEM ? PQBATCH_KIND_KEM : PQBATCH_KIND_SIGNATURE,
    .lanes = 1,
    .cpu_features = SCHEME_CPU_FEATURES,
    .operations = operations,
    .operation_count = COUNT(operations),
    .knobs = &hedged,
    .knob_count = SCHEME_CAN_SIGN_DETERMINISTICALLY,
    .create = create,
    .destroy = free,
    .library = SCHEME_LIBRARY,
};

const pqbatch_plugin* pqbatch_plugin_entry(void) {
  static const pqbatch_plugin plugin = {
      .abi_major = PQBATCH_ABI_MAJOR,
      .struct_size = sizeof plugin,
      .compiler = SCHEME_COMPILER,
      .flags = SCHEME_FLAGS,
      .source = SCHEME_SOURCE,
      .implementations = &implementation,
      .implementation_count = 1,
  };
  return &plugin;
}
