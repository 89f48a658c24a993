/* A KEM, and two maps of which one is made of the other. LATER is the project's next version. */
#include <pqbatch/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define EACH(item) \
  for (size_t item = 0; item < call->count && !(call->status[item] = PQBATCH_OK); ++item)

static uint64_t get(const pqbatch_call* call, int input, size_t item) {
  uint64_t word = 0;
  memcpy(&word, call->inputs[input].data + item * call->inputs[input].stride, 8);
  return word;
}

static void put(pqbatch_call* call, int output, size_t item, uint64_t word) {
  memcpy(call->outputs[output].data + item * call->outputs[output].stride, &word, 8);
}

static uint64_t draw(const pqbatch_call* call, size_t item) {
  uint64_t word = 0;
  call->random(call->random_source, item, (uint8_t*)&word, 8);
  return word;
}

static uint64_t mix(uint64_t a, uint64_t b) {
  const uint64_t product = (a ^ (b << 7 | b >> 57)) * 0xd6e8feb86659fd93;
  return product ^ (product >> 32);
}

static int keygen(void* state, pqbatch_call* call) {
  EACH(item) {
    const uint64_t sk = draw(call, item);
    put(call, 0, item, mix(sk, 1));
    put(call, 1, item, sk);
  }
  return PQBATCH_OK;
}

static int encaps(void* state, pqbatch_call* call) {
  EACH(item) {
    const uint64_t pk = get(call, 0, item), message = draw(call, item);
    put(call, 0, item, message ^ pk);
    put(call, 1, item, mix(message, pk));
  }
  return PQBATCH_OK;
}

static int decaps(void* state, pqbatch_call* call) {
  EACH(item) {
    const uint64_t pk = mix(get(call, 0, item), 1);
    put(call, 0, item, mix(get(call, 1, item) ^ pk, pk));
  }
  return PQBATCH_OK;
}

static int step(void* state, pqbatch_call* call) {
  EACH(item) {
    uint64_t word = get(call, 0, item);
    for (int turn = 0; turn < 200; ++turn) {
      word = mix(word, 2 + LATER);
    }
    put(call, 0, item, word);
  }
  return PQBATCH_OK;
}

/* A pretended device, on which an item takes 7 ns. */
static int create(const pqbatch_setup* setup, void** state) {
  snprintf(setup->reason, setup->reason_capacity, "pace %d", (int)setup->knobs[0]);
  *state = calloc(setup->max_count, 8);
  return PQBATCH_OK;
}

static int load(void* state, pqbatch_call* call) {
  EACH(item) { ((uint64_t*)state)[item] = get(call, 0, item); }
  return PQBATCH_OK;
}

static int chain(void* state, pqbatch_call* call) {
  EACH(item) {
    for (volatile int turn = 0; turn < (call->knobs[0] ? 1000 : 4000); ++turn) {
    }
    ((uint64_t*)state)[item] = mix(((uint64_t*)state)[item], 3);
  }
  call->device_ns = 7 * call->count;
  return PQBATCH_OK;
}

static int store(void* state, pqbatch_call* call) {
  EACH(item) { put(call, 0, item, ((uint64_t*)state)[item]); }
  return PQBATCH_OK;
}

#define FIELD(name, flags) {sizeof(pqbatch_field), flags, name, 8}
#define SECRET(name) FIELD(name, PQBATCH_FIELD_SECRET)
static const pqbatch_field keys[] = {FIELD("pk", 0), SECRET("sk")};
static const pqbatch_field sent[] = {FIELD("ct", 0), SECRET("ss")};
static const pqbatch_field received[] = {SECRET("sk"), FIELD("ct", 0)};
static const pqbatch_field x = FIELD("x", 0), y = FIELD("y", 0);

#define OPERATION(name, ...) {sizeof(pqbatch_operation), 0, #name, __VA_ARGS__, .run = name}
static const pqbatch_operation kem[] = {OPERATION(keygen, NULL, 0, keys, 2),
                                        OPERATION(encaps, keys, 1, sent, 2),
                                        OPERATION(decaps, received, 2, sent + 1, 1)};
static const pqbatch_operation steps[] = {OPERATION(step, &x, 1, &y, 1)};
static const pqbatch_operation chains[] = {
    OPERATION(chain, &x, 1, &y, 1, .max_batch = 16, .load = load, .store = store)};

static const char* const paces[] = {"slow", "fast"};
static const pqbatch_knob pace = {sizeof pace, 0, "pace", "How long it waits", paces, 0, 1, 0};

#define IMPLEMENTATION(primitive, name, kind, table, ...)                                   \
  {sizeof(pqbatch_implementation),  0,          primitive, name, kind, .operations = table, \
   .operation_count = COUNT(table), __VA_ARGS__}
static const pqbatch_implementation implementations[] = {
    IMPLEMENTATION("mykem", "ref", PQBATCH_KIND_KEM, kem, .lanes = 1),
    IMPLEMENTATION("mykem", LATER ? "avx2" : "wide", PQBATCH_KIND_KEM, kem, .lanes = 4,
                   .baseline = "ref"),
    IMPLEMENTATION("step-a", "ref", PQBATCH_KIND_MAP, steps, .lanes = 1),
    IMPLEMENTATION("chain-a", "long-ref", PQBATCH_KIND_MAP, chains, .lanes = 1, .knobs = &pace,
                   .knob_count = 1, .create = create, .destroy = free),
#if !LATER
    IMPLEMENTATION("mykem", "first", PQBATCH_KIND_KEM, kem, .lanes = 1),
#endif
};

const pqbatch_plugin* pqbatch_plugin_entry(void) {
  static const pqbatch_plugin plugin = {
      PQBATCH_ABI_MAJOR, sizeof plugin,   "a compiler",          "-O1",
      "a source",        implementations, COUNT(implementations)};
  return &plugin;
}
