/* A plug-in as another minor version of the header would have made it: its operations end before
 * load and store, and its implementations carry members that this harness has never heard of. */
#include "toy.h"

static int run_copy(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    put(&call->outputs[0], item, get(&call->inputs[0], item));
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

static int run_abort(void* state, pqbatch_call* call) {
  (void)state;
  (void)call;
  __builtin_trap();
}

static const pqbatch_field x[] = {FIELD("x", WORD, 0)};
static const pqbatch_field y[] = {FIELD("y", WORD, 0)};

static const pqbatch_operation older[] = {{.struct_size = offsetof(pqbatch_operation, load),
                                           .name = "copy",
                                           .run = run_copy,
                                           INPUTS(x),
                                           OUTPUTS(y),
                                           .load = run_abort,
                                           .store = run_abort}};

/* Only the first element of an array need give its size. */
static int run_first(void* state, pqbatch_call* call);
static int run_second(void* state, pqbatch_call* call);
static const pqbatch_operation pair[] = {
    {.struct_size = sizeof pair[0], .name = "one", .run = run_first, INPUTS(x), OUTPUTS(y)},
    {.name = "two", .run = run_second, INPUTS(x), OUTPUTS(y)}};

static int keep_operation(const pqbatch_setup* setup, void** state) {
  *state = (void*)setup->operation;
  return PQBATCH_OK;
}

static void forget(void* state) { (void)state; }

static int run_first(void* state, pqbatch_call* call) {
  return state == &pair[0] ? run_copy(state, call) : PQBATCH_ERROR;
}

static int run_second(void* state, pqbatch_call* call) {
  return state == &pair[1] ? run_copy(state, call) : PQBATCH_ERROR;
}

typedef struct {
  pqbatch_implementation known;
  const char* unknown[3];
} newer_implementation;

#define NEWER(title)                             \
  {{.struct_size = sizeof(newer_implementation), \
    .primitive = "toyabi",                       \
    .name = (title),                             \
    .kind = PQBATCH_KIND_MAP,                    \
    .lanes = 1,                                  \
    .operations = older,                         \
    .operation_count = 1},                       \
   {"a", "b", "c"}}
static const newer_implementation newer[] = {NEWER("first"),
                                             NEWER("second"),
                                             {{.primitive = "toypair",
                                               .name = "unsized",
                                               .kind = PQBATCH_KIND_MAP,
                                               .lanes = 1,
                                               .operations = pair,
                                               .operation_count = 2,
                                               .create = keep_operation,
                                               .destroy = forget},
                                              {0}}};

const pqbatch_plugin* pqbatch_plugin_entry(void) {
#ifdef CRASH_ON_LOAD
  run_abort(NULL, NULL);
#endif
  static const pqbatch_plugin plugin = {ABI_MAJOR, sizeof plugin,   "cc", "",
                                        NULL,      &newer[0].known, 3};
  return &plugin;
}
