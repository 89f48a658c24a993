/* A KEM with no security, and implementations of it that are each broken in one way.
 * Built with -DONLY=NAME it holds that one; without, the sound ones. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "toy.h"

enum flaw {
  sound,
  swapped_lanes,
  wrong_tail,
  padded_tail,
  overrun,
  changes_input,
  reads_past_input,
  unset_status,
  deaf_lane,
  split_draw,
  crash,
  hang,
  exits,
  rarely_wrong,
  late_crash,
  late_hang,
  chatty,
  no_device,
  deaf_second_group,
  copied_lane,
  swapped_coins,
  endless_print,
  endless_malloc,
  late_malloc,
  late_exit,
  killed,
};

#ifdef ONLY
#define SPELL(name) #name
#define NAME(name) SPELL(name)
static const enum flaw flaw = ONLY;
#else
static const enum flaw flaw = sound;
#endif

/* More calls than the check makes, and fewer than one timed slice or the pool of timed inputs. */
enum { LATE = 400 };

static int run_keygen(void* state, pqbatch_call* call) {
  (void)state;
  size_t count = call->count;
  if (flaw == wrong_tail && count > LANES) {
    count -= count % LANES;
  }
  for (size_t item = 0; item < count; ++item) {
    uint64_t sk = 0;
    if (flaw == split_draw) {
      call->random(call->random_source, item, (uint8_t*)&sk, WORD / 2);
      call->random(call->random_source, item, (uint8_t*)&sk + WORD / 2, WORD / 2);
    } else {
      sk = draw(call, item);
    }
    if (flaw == swapped_coins) {
      sk = sk << 32 | sk >> 32;
    }
    put(&call->outputs[0], item, mix(sk, 1));
    put(&call->outputs[1], item, sk);
  }
  for (size_t item = 0; item < call->count; ++item) {
    call->status[item] = PQBATCH_OK;
  }
  if (flaw == padded_tail && count > LANES && count % LANES != 0) {
    put(&call->outputs[0], count, 0);
  }
  return PQBATCH_OK;
}

static int run_encaps(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    const size_t to = flaw == swapped_lanes && call->count > 2 && item - 1 < 2 ? 3 - item : item;
    const uint64_t pk = get(&call->inputs[0], item);
    const uint64_t message = draw(call, item);
    put(&call->outputs[0], to, message ^ pk);
    put(&call->outputs[1], to, mix(message, pk));
    if (flaw != unset_status || item != LANES) {
      call->status[item] = PQBATCH_OK;
    }
    if (flaw == overrun && item == 2) {
      at(&call->outputs[1], item)[WORD] ^= 1;
    }
    if (flaw == changes_input && item == 1) {
      at(&call->inputs[0], item)[5] ^= 1;
    }
    if (flaw == reads_past_input) {
      (void)*(volatile uint8_t*)(at(&call->inputs[0], item) + WORD);
    }
  }
  return PQBATCH_OK;
}

/* It gives up at this size, so that a harness with no limit costs the machine nothing. */
#ifndef MOST_MEGABYTES
#define MOST_MEGABYTES 400
#endif

static void take_memory(void) {
  static void* volatile kept;
  for (int i = 0; i < MOST_MEGABYTES && (kept = malloc(1 << 20)) != NULL; ++i) {
    memset(kept, 1, 1 << 20);
  }
  pause(); /* NOLINT(clang-analyzer-unix.Malloc): the leak is the flaw */
}

static void misbehave(size_t count, int is_late) {
  if ((flaw == crash && count > LANES) || (flaw == late_crash && is_late)) {
    fputs("lane 5 does not exist\n", stderr);
    raise(SIGSEGV);
  }
  if ((flaw == hang && count > LANES) || (flaw == late_hang && is_late)) {
    pause();
  }
  if (flaw == exits || (flaw == late_exit && is_late)) {
    exit(0);
  }
  if (flaw == endless_malloc || (flaw == late_malloc && is_late)) {
    take_memory();
  }
  if (flaw == killed) {
    raise(SIGKILL);
  }
  if (flaw == endless_print) {
    for (;;) {
      puts("still here");
      fputs("still here\n", stderr);
    }
  }
  if (flaw == chatty) {
    printf("%9000s\n", "ok");
    fprintf(stderr, "%9000s\n", "ok");
  }
}

static int run_decaps(void* state, pqbatch_call* call) {
  (void)state;
  static atomic_ulong calls;
  static uint64_t honest_ct[LANES + 1];
  const int is_late = flaw != sound && ++calls % LATE == 0;
  misbehave(call->count, is_late);
  for (size_t item = 0; item < call->count; ++item) {
    const size_t from = flaw == copied_lane && item == 2 ? 0 : item;
    const uint64_t pk = mix(get(&call->inputs[0], from), 1);
    uint64_t ct = get(&call->inputs[1], from);
    /* Like a lane whose rejection never fires, it answers for the ciphertext that it saw first. */
    if ((flaw == deaf_lane && item == 3) ||
        (flaw == deaf_second_group && item == LANES && call->count > LANES + 1)) {
      if (__builtin_popcountll(ct ^ honest_ct[item]) != 1) {
        honest_ct[item] = ct;
      }
      ct = honest_ct[item];
    }
    const uint64_t error = flaw == rarely_wrong && is_late && item == 0 ? 0x10000 : 0;
    put(&call->outputs[0], item, mix(ct ^ pk, pk) ^ error);
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

static int create(const pqbatch_setup* setup, void** state) {
  *state = NULL;
  snprintf(setup->reason, setup->reason_capacity, "=no <i>card</i> & no driver");
  return flaw == no_device ? PQBATCH_UNAVAILABLE : PQBATCH_OK;
}

static void destroy(void* state) { (void)state; }

static const pqbatch_field keys[] = {FIELD("pk", WORD, 0), FIELD("sk", WORD, 0)};
static const pqbatch_field pk[] = {FIELD("pk", WORD, 0)};
static const pqbatch_field shared_pk[] = {FIELD("pk", WORD, PQBATCH_FIELD_SHARED)};
static const pqbatch_field ct_ss[] = {FIELD("ct", WORD, 0), FIELD("ss", WORD, 0)};
static const pqbatch_field sk_ct[] = {FIELD("sk", WORD, 0), FIELD("ct", WORD, 0)};
static const pqbatch_field ss[] = {FIELD("ss", WORD, 0)};

static const pqbatch_operation operations[] = {
    {OPERATION("keygen", run_keygen), OUTPUTS(keys)},
    {OPERATION("encaps", run_encaps), INPUTS(pk), OUTPUTS(ct_ss)},
    {OPERATION("decaps", run_decaps), INPUTS(sk_ct), OUTPUTS(ss)},
    {OPERATION("encaps-samekey", run_encaps), INPUTS(shared_pk), OUTPUTS(ct_ss)},
};

static const char* const styles[] = {"plain", "fancy"};
static const pqbatch_knob knobs[] = {
    {sizeof(pqbatch_knob), 0, "style", "no effect", styles, 0, 1, 0},
#ifdef WITH_SPINS
    {sizeof(pqbatch_knob), 0, "spins", "no effect", NULL, 0, 1000, 0},
#endif
};

#ifndef FEATURES
#define FEATURES NULL
#endif
#define TOY(title)                                                                    \
  IMPLEMENTATION("toy", title, operations), .kind = PQBATCH_KIND_KEM, .knobs = knobs, \
      .knob_count = COUNT(knobs)

static const pqbatch_implementation implementations[] = {
#ifdef ONLY
    {TOY(NAME(ONLY)), .lanes = LANES, .baseline = "plain", .cpu_features = FEATURES,
     .create = create, .destroy = destroy},
#else
    {TOY("plain"), .lanes = 1},
    {TOY("wide"), .lanes = LANES, .baseline = "plain", .create = create, .destroy = destroy},
#endif
};

ENTRY(implementations)
