/* The plug-in at REAL with one case made slower by PERCENT in all. One call in ONE_IN of
 * IMPLEMENTATION's OPERATION on BATCH items, chosen at random, times the real kernel and then works
 * on for its share of that time. The slowdown is so the same fraction on any machine and under any
 * load. Every other call runs the real code directly. */
#include <dlfcn.h>
#include <pqbatch/plugin.h>
#include <string.h>
#include <time.h>

enum { MOST = 64 };

static int (*real_run)(void*, pqbatch_call*);

static int64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* The clock seeds it, so no two processes are slow in the same calls. */
static int is_chosen(void) {
  static uint64_t state;
  state = (state != 0 ? state : (uint64_t)now_ns()) * 6364136223846793005U + 1442695040888963407U;
  return (state >> 33) % ONE_IN == 0;
}

static int slow_run(void* state, pqbatch_call* call) {
  if (call->count != BATCH || !is_chosen()) {
    return real_run(state, call);
  }
  const int64_t before = now_ns();
  const int64_t start = now_ns();
  const int result = real_run(state, call);
  const int64_t work = now_ns() - start;
  /* A call that was interrupted did no more work for that. */
  static int64_t least = INT64_MAX / 2;
  least = work < least ? work : least;
  const int64_t own = work < 2 * least ? work : least;
  /* Three readings of the clock lie outside `work`, and they are part of the slowdown. */
  const int64_t end = start + work + own * PERCENT * ONE_IN / 100 - 3 * (start - before);
  while (now_ns() < end) {
  }
  return result;
}

const pqbatch_plugin* pqbatch_plugin_entry(void) {
  static pqbatch_plugin plugin;
  static pqbatch_implementation implementations[MOST];
  static pqbatch_operation operations[MOST];
  void* library = dlopen(REAL, RTLD_NOW | RTLD_LOCAL);
  if (library == NULL) {
    return NULL;
  }
  plugin = *((const pqbatch_plugin* (*)(void))dlsym(library, "pqbatch_plugin_entry"))();
  if (plugin.implementation_count > MOST) {
    return NULL;
  }
  for (size_t i = 0; i < plugin.implementation_count; ++i) {
    pqbatch_implementation* each = &implementations[i];
    *each = plugin.implementations[i];
    if (strcmp(each->primitive, PRIMITIVE) != 0 || strcmp(each->name, IMPLEMENTATION) != 0) {
      continue;
    }
    for (size_t j = 0; j < each->operation_count && j < MOST; ++j) {
      operations[j] = each->operations[j];
      if (strcmp(operations[j].name, OPERATION) == 0) {
        real_run = operations[j].run;
        operations[j].run = slow_run;
      }
    }
    each->operations = operations;
  }
  plugin.implementations = implementations;
  return &plugin;
}
