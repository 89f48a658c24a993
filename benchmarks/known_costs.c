/* Maps whose mean costs are known, in steps of one loop. accuracy.py gives the capital names.
 *
 * Each primitive has `steady`, which takes STEPS for every item, and a `subject`:
 *
 *   known-fixed    5/4 of that for every item
 *   known-input    as signing does, it tries again until a hash of its input says so: 4 tries
 *                  on average, of TRY_STEPS each
 *   known-rare     STEPS, but RARE_TIMES as many for one input in RARE_ONE_IN
 *   known-gain     STEPS for each item, and CALL_STEPS for each call
 *   known-cache    STEPS, but half as many for an input that is still in its cache */
#include <pqbatch/plugin.h>
#include <string.h>

enum { WORD = 8, CACHED = 1024 };

/* Independent sums, which a busy sibling thread slows as it does real kernels. */
__attribute__((noinline)) static void work(uint64_t steps) {
  uint64_t a = 1;
  uint64_t b = 2;
  uint64_t c = 3;
  for (uint64_t i = 0; i < steps; ++i) {
    a = a * 0x9e3779b97f4a7c15 + i;
    b = (b ^ i) + (b >> 7);
    c = (c << 3) - (c ^ i);
    __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c));
  }
}

static uint64_t hash(uint64_t x) {
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
  x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93;
  return x ^ (x >> 32);
}

static uint64_t steady(uint64_t x) {
  (void)x;
  return STEPS;
}

static uint64_t fixed(uint64_t x) { return steady(x) * 5 / 4; }

static uint64_t by_input(uint64_t x) {
  uint64_t tries = 1;
  while (hash(x + tries) % 4 != 0) {
    ++tries;
  }
  return tries * TRY_STEPS;
}

static uint64_t rare(uint64_t x) { return STEPS * (hash(x) % RARE_ONE_IN == 0 ? RARE_TIMES : 1); }

static uint64_t cached(uint64_t x) {
  static uint64_t cache[CACHED];
  const int is_known = cache[x % CACHED] == x;
  cache[x % CACHED] = x;
  return is_known ? STEPS / 2 : STEPS;
}

static int map(pqbatch_call* call, uint64_t (*item_steps)(uint64_t), uint64_t call_steps) {
  work(call_steps);
  for (size_t item = 0; item < call->count; ++item) {
    uint64_t x = 0;
    memcpy(&x, call->inputs[0].data + item * call->inputs[0].stride, WORD);
    work(item_steps(x));
    x = hash(x);
    memcpy(call->outputs[0].data + item * call->outputs[0].stride, &x, WORD);
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

static const pqbatch_field x_field = {sizeof x_field, 0, "x", WORD};
static const pqbatch_field y_field = {sizeof y_field, 0, "y", WORD};

#define OPERATION(title, item_steps, call_steps)            \
  static int run_##title(void* state, pqbatch_call* call) { \
    (void)state;                                            \
    return map(call, item_steps, call_steps);               \
  }                                                         \
  static const pqbatch_operation title##_map = {            \
      sizeof(pqbatch_operation), 0, "map", &x_field, 1, &y_field, 1, .run = run_##title}

OPERATION(steady, steady, 0);
OPERATION(fixed, fixed, 0);
OPERATION(input, by_input, 0);
OPERATION(rare, rare, 0);
OPERATION(gain, steady, CALL_STEPS);
OPERATION(cache, cached, 0);

#define IMPLEMENTATION(kind, title, operation) \
  {sizeof(pqbatch_implementation),             \
   0,                                          \
   "known-" #kind,                             \
   title,                                      \
   PQBATCH_KIND_MAP,                           \
   1,                                          \
   .operations = &(operation),                 \
   .operation_count = 1}
#define PRIMITIVE(kind) \
  IMPLEMENTATION(kind, "steady", steady_map), IMPLEMENTATION(kind, "subject", kind##_map)

const pqbatch_plugin* pqbatch_plugin_entry(void) {
  static const pqbatch_implementation all[] = {PRIMITIVE(fixed), PRIMITIVE(input), PRIMITIVE(rare),
                                               PRIMITIVE(gain), PRIMITIVE(cache)};
  static const pqbatch_plugin plugin = {
      PQBATCH_ABI_MAJOR, sizeof plugin, __VERSION__, "-O2", NULL, all, sizeof all / sizeof all[0]};
  return &plugin;
}
