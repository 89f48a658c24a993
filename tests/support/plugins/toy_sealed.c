/* A KEM with no security that re-encrypts, compares and rejects implicitly, as real ones do.
 * Built with -DBUG=NAME it is the four-lane implementation NAME, with that bug; without, `plain`.
 */
#include <stdlib.h>

#include "toy.h"

enum bug {
  plain,
  sound,
  /* In the comparison. */
  skips_a_byte,
  skips_the_middle,
  skips_the_tail,
  low_bit_only,
  top_bit_ignored,
  one_bit_ignored,
  low_half_of_words,
  xors_bytes,
  xors_words,
  adds_bytes,
  adds_words,
  count_wraps,
  stops_at_zero,
  xors_two_verdicts,
  lane_skips_a_byte,
  lone_item_skips_a_byte,
  no_comparison_in_a_pair,
  partial_group_xors,
  no_comparison_past_16,
  no_comparison_past_299,
  no_comparison_off_thread,
  /* With a secret that is hashed with the ciphertext, or with a status for a rejection. */
  binding,
  binding_skips_a_byte,
  explicit,
  explicit_skips_a_byte,
  /* In the rejection. */
  raw_mask,
  short_move,
  rejection_skips_the_tail,
  rejection_key_of_lane_0,
  /* In what it keeps between calls. */
  key_cached_by_address,
  key_cached_in_state,
  key_cached_by_prefix,
  keeps_a_pointer,
  /* In the check of the key. */
  no_key_check,
  key_check_skips_a_byte,
  key_check_of_lane_0,
  key_check_off_by_one,
  key_check_status_dropped,
  /* On honest inputs. */
  index_of_8_bits,
  wrong_once_in_16,
  wrong_once_in_a_million,
  wrong_on_zero_coins,
};

#ifndef BUG
#define BUG plain
#endif
#define SPELL(name) #name
#define NAME(name) SPELL(name)
static const enum bug bug = BUG;

/* A public key's bytes are below KEY_LIMIT. Bit 4 of the first 64 bytes of a ciphertext holds the
 * message; a change to any other bit leaves that alone. */
enum { PK = 24, SK = 16, CT = 203, SS = 16, KEY_LIMIT = 200, MESSAGE_BIT = 0x10 };

static uint64_t digest(uint64_t state, const uint8_t* bytes, size_t length) {
  for (size_t i = 0; i < length; ++i) {
    state = mix(state, bytes[i]);
  }
  return state;
}

static void expand(uint8_t* out, size_t length, uint64_t seed) {
  for (size_t i = 0; i < length; ++i) {
    out[i] = (uint8_t)(mix(mix(seed, i + 1), 1) >> 24);
  }
}

static void make_pk(uint8_t* pk, const uint8_t* sk) {
  expand(pk, PK, digest(1, sk, WORD));
  for (size_t i = 0; i < PK; ++i) {
    pk[i] %= KEY_LIMIT;
  }
}

static void encrypt(uint8_t* ct, uint64_t key, uint64_t message) {
  expand(ct, CT, mix(key, message));
  for (size_t i = 0; i < 64; ++i) {
    ct[i] = (uint8_t)((ct[i] & ~MESSAGE_BIT) | ((key ^ message) >> i & 1) * MESSAGE_BIT);
  }
  ct[100] = 0;
}

static uint64_t decrypt(const uint8_t* ct, uint64_t key) {
  for (size_t i = 0; i < 64; ++i) {
    key ^= (uint64_t)((ct[i] & MESSAGE_BIT) != 0) << i;
  }
  return key;
}

static int is_skipped(size_t byte, size_t item, size_t count) {
  const int skips =
      bug == skips_a_byte || bug == binding_skips_a_byte || bug == explicit_skips_a_byte;
  return (skips && byte == 117) || (bug == skips_the_middle && byte / 32 == 3) ||
         (bug == skips_the_tail && byte >= CT - CT % WORD) ||
         (bug == low_half_of_words && byte % WORD >= WORD / 2) ||
         (bug == lane_skips_a_byte && item % LANES == 2 && byte == 117) ||
         (bug == lone_item_skips_a_byte && count == 1 && byte == 117) ||
         (bug == no_comparison_in_a_pair && count == 2) ||
         (bug == no_comparison_past_16 && item >= 16) ||
         (bug == no_comparison_past_299 && item >= 300);
}

/* Zero if they are equal. */
static uint64_t compare(const uint8_t* a, const uint8_t* b, size_t item, size_t count) {
  uint8_t any[2] = {0}, xored = 0, sum = 0, differing = 0;
  uint64_t xored_words = 0, sum_of_words = 0;
  for (size_t i = 0; i < CT && !(bug == stops_at_zero && i > 0 && b[i - 1] == 0); ++i) {
    uint8_t difference = is_skipped(i, item, count) ? 0 : a[i] ^ b[i];
    difference &= bug == low_bit_only ? 1 : bug == top_bit_ignored ? 0x7f : 0xff;
    difference &= bug == one_bit_ignored && i == 117 ? 0xdf : 0xff;
    any[i >= CT - 24] |= difference;
    xored ^= difference;
    sum += difference;
    differing += difference != 0;
    xored_words ^= (uint64_t)difference << 8 * (i % WORD);
    sum_of_words += (uint64_t)difference << 8 * (i % WORD);
  }
  switch (bug == partial_group_xors && count == 3 ? xors_words : bug) {
    case xors_bytes:
      return xored;
    case xors_words:
      return xored_words;
    case adds_bytes:
      return sum;
    case adds_words:
      return sum_of_words;
    case count_wraps:
      return differing % 128;
    case xors_two_verdicts:
      return (any[0] != 0) ^ (any[1] != 0);
    default:
      return any[0] | any[1];
  }
}

typedef struct {
  const uint8_t* address;
  uint8_t pk[PK];
  uint64_t key;
} cache;

static uint64_t key_of(const uint8_t* pk, cache* own) {
  static cache shared;
  if (bug < key_cached_by_address || bug > keeps_a_pointer) {
    return digest(2, pk, PK);
  }
  cache* last = bug == key_cached_by_address ? &shared : own;
  const int is_by_address = bug == key_cached_by_address || bug == key_cached_in_state;
  const int is_seen =
      last->address != NULL &&
      (is_by_address ? last->address == pk
                     : memcmp(last->pk, pk, bug == key_cached_by_prefix ? WORD : PK) == 0);
  if (!is_seen) {
    last->address = pk;
    memcpy(last->pk, pk, PK);
    last->key = digest(2, pk, PK);
  }
  return bug == keeps_a_pointer ? digest(2, last->address, PK) : last->key;
}

static int is_good_key(const uint8_t* pk) {
  int is_good = 1;
  for (size_t i = 0; i < PK && bug != no_key_check; ++i) {
    is_good &= pk[i] < KEY_LIMIT + (bug == key_check_off_by_one) ||
               (bug == key_check_skips_a_byte && i == 13);
  }
  return is_good;
}

static void bind(uint8_t* ss, const uint8_t* ct) {
  if (bug >= binding && bug <= explicit_skips_a_byte) {
    expand(ss, SS, digest(digest(4, ss, SS), ct, CT));
  }
}

static int run_keygen(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    uint8_t* sk = at(&call->outputs[1], item);
    call->random(call->random_source, item, sk, SK);
    make_pk(at(&call->outputs[0], item), sk);
    *at(&call->outputs[0], item) ^= bug == wrong_on_zero_coins && get(&call->outputs[1], item) == 0;
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

static int run_encaps(void* state, pqbatch_call* call) {
  for (size_t item = 0; item < call->count; ++item) {
    const uint8_t* pk = at(&call->inputs[0], bug == index_of_8_bits ? (uint8_t)item : item);
    const uint64_t key = key_of(pk, state), message = draw(call, item);
    if (bug == key_check_status_dropped && !is_good_key(pk)) {
      call->status[item] = PQBATCH_OK;
      continue;
    }
    encrypt(at(&call->outputs[0], item), key, message);
    const int slip = (bug == wrong_once_in_16 && message % 16 == 0) ||
                     (bug == wrong_once_in_a_million && message % 1000000 == 1);
    expand(at(&call->outputs[1], item), SS, mix(message, key) + slip);
    bind(at(&call->outputs[1], item), at(&call->outputs[0], item));
    const int is_unchecked = bug == key_check_of_lane_0 && item % LANES != 0;
    call->status[item] = is_unchecked || is_good_key(pk) ? PQBATCH_OK : PQBATCH_REJECTED;
  }
  return PQBATCH_OK;
}

static _Thread_local int is_loading_thread;

static int run_decaps(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    const uint8_t *sk = at(&call->inputs[0], item), *ct = at(&call->inputs[1], item);
    uint8_t pk[PK], again[CT], accepted[SS], rejected[SS];
    make_pk(pk, sk);
    const uint64_t key = digest(2, pk, PK), message = decrypt(ct, key);
    encrypt(again, key, message);
    expand(accepted, SS, mix(message, key));
    const size_t owner = bug == rejection_key_of_lane_0 ? item - item % LANES : item;
    const uint64_t z = digest(3, at(&call->inputs[0], owner) + WORD, WORD);
    expand(rejected, SS, digest(z, ct, bug == rejection_skips_the_tail ? CT - 3 : CT));
    uint64_t difference = compare(ct, again, item, call->count);
    difference *= bug != no_comparison_off_thread || is_loading_thread;
    const uint8_t mask = (uint8_t)(0 - (bug == raw_mask ? difference : difference != 0));
    for (size_t i = 0; i < SS; ++i) {
      const uint8_t moved = bug == short_move && i == SS - 1 ? 0 : mask;
      at(&call->outputs[0], item)[i] = accepted[i] ^ (moved & (accepted[i] ^ rejected[i]));
    }
    bind(at(&call->outputs[0], item), ct);
    const int is_explicit = bug == explicit || bug == explicit_skips_a_byte;
    call->status[item] = is_explicit && difference != 0 ? PQBATCH_REJECTED : PQBATCH_OK;
  }
  return PQBATCH_OK;
}

static int create(const pqbatch_setup* setup, void** state) {
  (void)setup;
  is_loading_thread = 1;
  *state = calloc(1, sizeof(cache));
  return *state ? PQBATCH_OK : PQBATCH_ERROR;
}

static const pqbatch_field keys[] = {FIELD("pk", PK, 0), FIELD("sk", SK, 0)};
static const pqbatch_field ct_ss[] = {FIELD("ct", CT, 0), FIELD("ss", SS, 0)};
static const pqbatch_field sk_ct[] = {FIELD("sk", SK, 0), FIELD("ct", CT, 0)};

static const pqbatch_operation operations[] = {
    {OPERATION("keygen", run_keygen), OUTPUTS(keys)},
    {OPERATION("encaps", run_encaps), .inputs = keys, .input_count = 1, OUTPUTS(ct_ss)},
    {OPERATION("decaps", run_decaps), INPUTS(sk_ct), .outputs = ct_ss + 1, .output_count = 1},
};

#ifndef TITLE
#define TITLE NAME(BUG)
#endif
static const pqbatch_implementation implementations[] = {
    {IMPLEMENTATION("sealed", TITLE, operations), .kind = PQBATCH_KIND_KEM,
     .lanes = BUG == plain ? 1 : LANES, .create = create, .destroy = free},
};

ENTRY(implementations)
