/* Toys of the other kinds: a signature, a key agreement, and a map on a pretended device. */
#include <stdio.h>
#include <stdlib.h>

#include "toy.h"

static int run_keygen(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    const uint64_t sk = draw(call, item) | 1;
    put(&call->outputs[0], item, sk * 3);
    put(&call->outputs[1], item, sk);
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

/* A signature is a tag, and a second one if the message's length is odd. */
static size_t tag(uint8_t* out, uint64_t pk, const pqbatch_column* message, size_t item) {
  uint64_t words[2] = {mix(pk, message->lengths[item]), 0};
  for (size_t i = 0; i < message->lengths[item]; ++i) {
    words[0] = mix(words[0], at(message, item)[i]);
  }
  words[1] = mix(words[0], 2);
  const size_t length = WORD * (1 + message->lengths[item] % 2);
  memcpy(out, words, length);
  return length;
}

static int run_sign(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    const uint64_t pk = get(&call->inputs[0], item) * 3;
    call->outputs[0].lengths[item] = tag(at(&call->outputs[0], item), pk, &call->inputs[1], item);
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

static int run_verify(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    uint8_t right[2 * WORD];
    const size_t length = tag(right, get(&call->inputs[0], item), &call->inputs[1], item);
    const int valid = call->inputs[2].lengths[item] == length &&
                      memcmp(right, at(&call->inputs[2], item), length) == 0;
    call->status[item] = valid ? PQBATCH_OK : PQBATCH_REJECTED;
  }
  return PQBATCH_OK;
}

static int run_verify_with_credulous_lane(void* state, pqbatch_call* call) {
  run_verify(state, call);
  if (call->count > 2) {
    call->status[2] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

static int run_verify_nothing(void* state, pqbatch_call* call) {
  (void)state;
  memset(call->status, 0, call->count * sizeof *call->status);
  return PQBATCH_OK;
}

static const pqbatch_field keys[] = {FIELD("pk", WORD, 0), FIELD("sk", WORD, 0)};
#ifndef MSG_FLAGS
#define MSG_FLAGS 0
#endif
#define MSG FIELD("msg", 0, PQBATCH_FIELD_VARIABLE | MSG_FLAGS)
#define SIG FIELD("sig", 2 * WORD, PQBATCH_FIELD_VARIABLE)
static const pqbatch_field sk_msg[] = {FIELD("sk", WORD, 0), MSG};
static const pqbatch_field sig[] = {SIG};
static const pqbatch_field pk_msg_sig[] = {FIELD("pk", WORD, 0), MSG, SIG};

#define SIGNATURE(verify)                                              \
  {                                                                    \
    {OPERATION("keygen", run_keygen), OUTPUTS(keys)},                  \
        {OPERATION("sign", run_sign), INPUTS(sk_msg), OUTPUTS(sig)}, { \
      OPERATION("verify", verify), INPUTS(pk_msg_sig)                  \
    }                                                                  \
  }
static const pqbatch_operation signature[] = SIGNATURE(run_verify);
static const pqbatch_operation credulous_lane[] = SIGNATURE(run_verify_with_credulous_lane);
static const pqbatch_operation credulous[] = SIGNATURE(run_verify_nothing);

static int run_agree(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    put(&call->outputs[0], item, get(&call->inputs[0], item) * get(&call->inputs[1], item));
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

static int run_disagree(void* state, pqbatch_call* call) {
  run_agree(state, call);
  *at(&call->outputs[0], 0) ^= 1;
  return PQBATCH_OK;
}

static const pqbatch_field keys_a[] = {FIELD("pk_a", WORD, 0), FIELD("sk_a", WORD, 0)};
static const pqbatch_field keys_b[] = {FIELD("pk_b", WORD, 0), FIELD("sk_b", WORD, 0)};
static const pqbatch_field a_with_b[] = {FIELD("sk_a", WORD, 0), FIELD("pk_b", WORD, 0)};
static const pqbatch_field b_with_a[] = {FIELD("sk_b", WORD, 0), FIELD("pk_a", WORD, 0)};
static const pqbatch_field ss[] = {FIELD("ss", WORD, 0)};

#define AGREEMENT(agree_b)                                                  \
  {                                                                         \
    {OPERATION("keygen-a", run_keygen), OUTPUTS(keys_a)},                   \
        {OPERATION("keygen-b", run_keygen), OUTPUTS(keys_b)},               \
        {OPERATION("agree-a", run_agree), INPUTS(a_with_b), OUTPUTS(ss)}, { \
      OPERATION("agree-b", agree_b), INPUTS(b_with_a), OUTPUTS(ss)          \
    }                                                                       \
  }
static const pqbatch_operation agreement[] = AGREEMENT(run_agree);
static const pqbatch_operation disagreement[] = AGREEMENT(run_disagree);

static int run_square(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    put(&call->outputs[0], item, get(&call->inputs[0], item) * get(&call->inputs[0], item));
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

/* The state is the "device's" memory, and every item takes it 7 ns. */
static int create_device(const pqbatch_setup* setup, void** state) {
  snprintf(setup->reason, setup->reason_capacity, "room for %zu", setup->max_count);
  *state = calloc(setup->max_count, WORD);
  return *state ? PQBATCH_OK : PQBATCH_ERROR;
}

static int load_device(void* state, pqbatch_call* call) {
  for (size_t item = 0; item < call->count; ++item) {
    ((uint64_t*)state)[item] = get(&call->inputs[0], item);
  }
  return PQBATCH_OK;
}

static int run_device(void* state, pqbatch_call* call) {
  for (size_t item = 0; item < call->count; ++item) {
    ((uint64_t*)state)[item] *= ((uint64_t*)state)[item];
    call->status[item] = PQBATCH_OK;
  }
  call->device_ns = 7 * call->count;
  return PQBATCH_OK;
}

static int store_device(void* state, pqbatch_call* call) {
  for (size_t item = 0; item < call->count; ++item) {
    put(&call->outputs[0], item, ((uint64_t*)state)[item]);
  }
  return PQBATCH_OK;
}

static const pqbatch_field x[] = {FIELD("x", WORD, 0)};
static const pqbatch_field y[] = {FIELD("y", WORD, 0)};
static const pqbatch_operation square[] = {
    {OPERATION("square", run_square), INPUTS(x), OUTPUTS(y)}};
static const pqbatch_operation device_square[] = {{OPERATION("square", run_device), INPUTS(x),
                                                   OUTPUTS(y), .max_batch = 16, .load = load_device,
                                                   .store = store_device}};

static const pqbatch_implementation implementations[] = {
    {IMPLEMENTATION("toysig", "plain", signature), .kind = PQBATCH_KIND_SIGNATURE, .lanes = 1},
    {IMPLEMENTATION("toysig", "wide", signature), .kind = PQBATCH_KIND_SIGNATURE, .lanes = LANES},
    {IMPLEMENTATION("toysig", "wide-credulous", credulous_lane), .kind = PQBATCH_KIND_SIGNATURE,
     .lanes = LANES},
    {IMPLEMENTATION("nosig", "plain", credulous), .kind = PQBATCH_KIND_SIGNATURE, .lanes = 1},
    {IMPLEMENTATION("toydh", "plain", agreement), .kind = PQBATCH_KIND_KEY_AGREEMENT, .lanes = 1},
    {IMPLEMENTATION("nodh", "plain", disagreement), .kind = PQBATCH_KIND_KEY_AGREEMENT, .lanes = 1},
    {IMPLEMENTATION("toymap", "host", square), .kind = PQBATCH_KIND_MAP, .lanes = 1},
    {IMPLEMENTATION("toymap", "shim", square), .kind = PQBATCH_KIND_MAP, .lanes = 1,
     .flags = PQBATCH_EMULATED},
    {IMPLEMENTATION("toymap", "mock-device", device_square), .kind = PQBATCH_KIND_MAP,
     .lanes = LANES, .baseline = "host", .create = create_device, .destroy = free},
};

ENTRY(implementations)
