/* Maps whose costs are known. Under odd_machine.c's -DSIMULATED clock a unit is a microsecond, so
 * that no real time decides a test; elsewhere it is a turn of a loop.
 *
 * -DHEAD makes "gated" 4% faster in most calls, and 30% slower in all through a few. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>

#include "toy.h"

enum { UNITS = 100, CACHED = 1024 };

static void pass(uint64_t running, uint64_t away) {
  static void (*simulate)(int64_t, int64_t);
  static int has_looked;
  if (!has_looked++) {
    *(void**)&simulate = dlsym(RTLD_DEFAULT, "simulate_time");
  }
  if (simulate != NULL) {
    simulate((int64_t)running * 1000, (int64_t)away * 1000);
    return;
  }
  for (volatile uint64_t turn = 0; turn < running; ++turn) {
  }
}

static uint64_t steady(uint64_t x) {
  (void)x;
  return UNITS;
}

/* Tries until one in four succeeds, as signing does. The median is 3/4 of the mean. */
static uint64_t varied(uint64_t x) {
  uint64_t tries = 1;
  while (mix(mix(x, tries), 2) % 4 != 0) {
    ++tries;
  }
  return tries * 4 * UNITS;
}

static uint64_t rare(uint64_t x) { return mix(x, 3) % 200 == 0 ? 201 * UNITS : UNITS; }

static uint64_t cached(uint64_t x) {
  static uint64_t cache[CACHED];
  const int is_known = cache[x % CACHED] == x;
  cache[x % CACHED] = x;
  return is_known ? UNITS / 2 : UNITS;
}

/* The kernel sees these pauses. */
static uint64_t paused(uint64_t x) {
  pass(0, mix(x, 4) % 8 == 0 ? 40 * UNITS : 0);
  return UNITS;
}

/* It does not see this one, which comes once, later than calibration goes. */
static uint64_t stalled(uint64_t x) {
  static int items;
  const char* mark = getenv("TOY_STALL_MARK");
  const int stalls = ++items == 150 && mark != NULL && open(mark, O_CREAT | O_EXCL, 0600) >= 0;
  return stalls ? 1000 * steady(x) : UNITS;
}

static uint64_t gated(uint64_t x) {
#ifdef HEAD
  return mix(x, 5) % 10 == 0 ? 436 : 96;
#else
  return steady(x);
#endif
}

static uint64_t nothing(uint64_t x) { return steady(x) * 0; }

static int map(pqbatch_call* call, uint64_t (*item_units)(uint64_t), uint64_t group_units) {
  pass((call->count + LANES - 1) / LANES * group_units, 0);
  for (size_t item = 0; item < call->count; ++item) {
    const uint64_t x = get(&call->inputs[0], item);
    pass(item_units(x), 0);
    put(&call->outputs[0], item, mix(x, 1));
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

static const pqbatch_field x[] = {FIELD("x", WORD, 0)};
static const pqbatch_field shared_x[] = {FIELD("x", WORD, PQBATCH_FIELD_SHARED)};
static const pqbatch_field y[] = {FIELD("y", WORD, 0)};

#define MAP(title, item_units, group_units)                   \
  static int run_##title(void* state, pqbatch_call* call) {   \
    (void)state;                                              \
    return map(call, item_units, group_units);                \
  }                                                           \
  static const pqbatch_operation title##_maps[] = {           \
      {OPERATION("map", run_##title), INPUTS(x), OUTPUTS(y)}, \
      {OPERATION("map-samekey", run_##title), INPUTS(shared_x), OUTPUTS(y)}}

MAP(steady, steady, 0);
MAP(varied, varied, 0);
MAP(rare, rare, 0);
MAP(cached, cached, 0);
MAP(paused, paused, 0);
MAP(stalled, stalled, 0);
MAP(gated, gated, 0);
MAP(wider, nothing, UNITS * 4 / 5);
MAP(padded, nothing, 2 * UNITS);

#define COSTS(title, width) \
  IMPLEMENTATION("toycost", #title, title##_maps), .kind = PQBATCH_KIND_MAP, .lanes = (width)

static const pqbatch_implementation implementations[] = {
    {COSTS(steady, 1)},
    {COSTS(varied, 1)},
    {COSTS(rare, 1)},
    {COSTS(cached, 1)},
    {COSTS(paused, 1)},
    {COSTS(stalled, 1)},
    {COSTS(gated, 1)},
    {COSTS(wider, LANES), .baseline = "steady"},
    {COSTS(padded, LANES), .baseline = "steady"},
};

ENTRY(implementations)
