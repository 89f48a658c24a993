/* A signature scheme with no security: a tag of the key and the message, and then zeros.
 * Built with -DBUG=NAME it is the four-lane implementation NAME, with that bug; without, `plain`.
 */
#include "toy.h"

enum bug {
  plain,
  sound,
  /* In large batches, or among lanes. */
  accepts_past_16,
  mask_of_16_bits,
  mask_of_32_bits,
  mask_of_64_bits,
  first_failure_only,
  group_test_misses_a_lane,
  failure_rejects_the_group,
  /* With messages. */
  signer_length_of_8_bits,
  length_of_8_bits,
  length_of_16_bits,
  drops_a_byte_at_a_block_edge,
  drops_a_byte_after_a_prefix,
  empty_message_verifies,
  drops_the_partial_word,
  lanes_share_a_length,
  /* With signatures and keys. */
  ignores_a_signature_byte,
  ignores_the_padding,
  ignores_a_padding_byte,
  xors_the_differences,
  takes_a_short_signature,
  takes_a_long_signature,
  takes_zeros,
  ignores_a_key_byte,
  remembers_an_address,
};

#ifndef BUG
#define BUG plain
#endif
#define SPELL(name) #name
#define NAME(name) SPELL(name)
static const enum bug bug = BUG;

/* The second half of a public key follows from the first, and the verifier tests that. */
enum { HALF = 16, KEY = 2 * HALF, TAG = 150, SIG = TAG + 20 };

static uint8_t second_half(const uint8_t* key, size_t i) { return (uint8_t)(key[i] * 3 + 1); }

static size_t hashed_length(size_t length, int is_signing) {
  if (bug == length_of_8_bits || (bug == signer_length_of_8_bits && is_signing)) {
    return (uint8_t)length;
  }
  if ((bug == drops_a_byte_at_a_block_edge && length % 136 == 135) ||
      (bug == drops_a_byte_after_a_prefix && (66 + length) % 136 == 135)) {
    return length - 1;
  }
  return bug == length_of_16_bits                       ? (uint16_t)length
         : bug == drops_the_partial_word && length > 64 ? length - length % WORD
                                                        : length;
}

static void make_signature(uint8_t* out, const uint8_t* key, const uint8_t* message,
                           size_t length) {
  uint64_t state = mix(length, 1);
  for (size_t i = 0; i < HALF + length; ++i) {
    state = mix(state, i < HALF ? key[i] : message[i - HALF]);
  }
  for (size_t i = 0; i < SIG; ++i) {
    out[i] = i < TAG ? (uint8_t)(mix(mix(state, i), 1) >> 24) : 0;
  }
}

static int run_keygen(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    uint8_t *pk = at(&call->outputs[0], item), *sk = at(&call->outputs[1], item);
    call->random(call->random_source, item, sk, HALF);
    for (size_t i = 0; i < HALF; ++i) {
      pk[i] = sk[i];
      pk[HALF + i] = second_half(sk, i);
    }
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

static int run_sign(void* state, pqbatch_call* call) {
  (void)state;
  const size_t* lengths = call->inputs[1].lengths;
  for (size_t item = 0; item < call->count; ++item) {
    const size_t first = bug == lanes_share_a_length ? item - item % LANES : item;
    const size_t length = lengths[first] < lengths[item] ? lengths[first] : lengths[item];
    make_signature(at(&call->outputs[0], item), at(&call->inputs[0], item),
                   at(&call->inputs[1], item), hashed_length(length, 1));
    call->outputs[0].lengths[item] = SIG;
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

static int is_valid(const pqbatch_call* call, size_t item) {
  const uint8_t *pk = at(&call->inputs[0], item), *sig = at(&call->inputs[2], item);
  const size_t message_length = call->inputs[1].lengths[item],
               length = call->inputs[2].lengths[item];
  if ((length < SIG && bug != takes_a_short_signature) ||
      (length > SIG && bug != takes_a_long_signature)) {
    return 0;
  }
  uint8_t right[SIG], difference = 0, any = 0;
  make_signature(right, pk, at(&call->inputs[1], item), hashed_length(message_length, 0));
  for (size_t i = 0; i < (bug == ignores_the_padding ? TAG : SIG) && i < length; ++i) {
    if (!(bug == ignores_a_signature_byte && i == 77) &&
        !(bug == ignores_a_padding_byte && i == TAG + 7)) {
      difference = bug == xors_the_differences ? difference ^ sig[i] ^ right[i]
                                               : difference | (sig[i] ^ right[i]);
    }
    any |= sig[i];
  }
  for (size_t i = 0; i < HALF; ++i) {
    difference |= bug == ignores_a_key_byte && i == 9 ? 0 : pk[HALF + i] ^ second_half(pk, i);
  }
  return difference == 0 || (bug == takes_zeros && any == 0) ||
         (bug == empty_message_verifies && message_length == 0);
}

static int is_reported(const pqbatch_call* call, size_t item) {
  const size_t group = item - item % LANES;
  const size_t mask_bits = bug == mask_of_32_bits ? 32 : 64;
  if (bug == mask_of_32_bits || bug == mask_of_64_bits) {
    /* a shift wraps, so items that far apart share a bit */
    int failed = 0;
    for (size_t other = item % mask_bits; other < call->count; other += mask_bits) {
      failed |= !is_valid(call, other);
    }
    return failed;
  }
  int earlier = 0, in_group = 0;
  for (size_t other = group; other < group + LANES && other < call->count; ++other) {
    earlier |= other < item && !is_valid(call, other);
    in_group |= !(bug == group_test_misses_a_lane && other == 38) && !is_valid(call, other);
  }
  if ((bug == accepts_past_16 && item > 16) || (bug == mask_of_16_bits && item >= 16) ||
      (bug == first_failure_only && earlier)) {
    return 0;
  }
  return in_group && (bug == failure_rejects_the_group || !is_valid(call, item));
}

static int run_verify(void* state, pqbatch_call* call) {
  (void)state;
  static const uint8_t* last_valid;
  static uint8_t last_key[KEY];
  for (size_t item = 0; item < call->count; ++item) {
    const uint8_t *sig = at(&call->inputs[2], item), *pk = at(&call->inputs[0], item);
    const int is_remembered =
        last_valid != NULL && sig == last_valid && memcmp(pk, last_key, KEY) == 0;
    const int is_of_lanes = bug >= accepts_past_16 && bug <= failure_rejects_the_group;
    const int fails = is_of_lanes ? is_reported(call, item) : !is_valid(call, item);
    call->status[item] = fails && !is_remembered ? PQBATCH_REJECTED : PQBATCH_OK;
    if (bug == remembers_an_address && !fails) {
      last_valid = sig;
      memcpy(last_key, pk, KEY);
    }
  }
  return PQBATCH_OK;
}

#define MSG FIELD("msg", 0, PQBATCH_FIELD_VARIABLE)
static const pqbatch_field keys[] = {FIELD("pk", KEY, 0), FIELD("sk", HALF, 0)};
static const pqbatch_field sk_msg[] = {FIELD("sk", HALF, 0), MSG};
static const pqbatch_field pk_msg_sig[] = {FIELD("pk", KEY, 0), MSG,
                                           FIELD("sig", SIG, PQBATCH_FIELD_VARIABLE)};

static const pqbatch_operation operations[] = {
    {OPERATION("keygen", run_keygen), OUTPUTS(keys)},
    {OPERATION("sign", run_sign), INPUTS(sk_msg), .outputs = pk_msg_sig + 2, .output_count = 1},
    {OPERATION("verify", run_verify), INPUTS(pk_msg_sig)},
};

static const pqbatch_implementation implementations[] = {
    {IMPLEMENTATION("tagged", NAME(BUG), operations), .kind = PQBATCH_KIND_SIGNATURE,
     .lanes = BUG == plain ? 1 : LANES},
};

ENTRY(implementations)
