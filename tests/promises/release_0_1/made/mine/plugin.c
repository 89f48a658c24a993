/* Describes the kernel to pqbatch; pqbatch/plugin.h is the whole contract. This file is compiled
 * for the baseline CPU, since it is loaded before anyone knows what the CPU can do. */
#include <pqbatch/plugin.h>
#include <string.h>

#include "kernel.h"

/* Items lie `stride` apart with no alignment, so they are copied in and out. */
static uint64_t load(const pqbatch_call* call, size_t item) {
  uint64_t x = 0;
  memcpy(&x, call->inputs[0].data + item * call->inputs[0].stride, sizeof x);
  return x;
}

static void store(pqbatch_call* call, size_t item, uint64_t y) {
  memcpy(call->outputs[0].data + item * call->outputs[0].stride, &y, sizeof y);
  call->status[item] = PQBATCH_OK;
}

static int run_single(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    store(call, item, invert(load(call, item)));
  }
  return PQBATCH_OK;
}

/* A call may have any number of items, so the last group may be partial. */
static int run_batched(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t first = 0; first < call->count; first += LANES) {
    const size_t count = call->count - first < LANES ? call->count - first : LANES;
    uint64_t x[LANES];
    for (size_t lane = 0; lane < count; ++lane) {
      x[lane] = load(call, first + lane);
    }
    invert_together(x, count);
    for (size_t lane = 0; lane < count; ++lane) {
      store(call, first + lane, x[lane]);
    }
  }
  return PQBATCH_OK;
}

static const pqbatch_field input = {.struct_size = sizeof input, .name = "x", .size = 8};
static const pqbatch_field output = {.struct_size = sizeof output, .name = "y", .size = 8};

#define INVERT(function)                                                                           \
  .struct_size = sizeof(pqbatch_operation), .name = "invert", .run = (function), .inputs = &input, \
  .input_count = 1, .outputs = &output, .output_count = 1
static const pqbatch_operation single = {INVERT(run_single)};
static const pqbatch_operation batched = {INVERT(run_batched),
                                          .flags = PQBATCH_OPERATION_SHARES_WORK};

#define IMPLEMENTATION(title, operation)                                                 \
  .struct_size = sizeof(pqbatch_implementation), .primitive = "mine", .name = (title), \
  .kind = PQBATCH_KIND_MAP, .cpu_features = CPU_FEATURES, .operations = &(operation),    \
  .operation_count = 1
static const pqbatch_implementation implementations[] = {
    {IMPLEMENTATION("single", single), .lanes = 1},
    /* Its gain is measured against the baseline, at batch size 1. */
    {IMPLEMENTATION("batched", batched), .lanes = LANES, .baseline = "single"},
};

const pqbatch_plugin* pqbatch_plugin_entry(void) {
  static const pqbatch_plugin plugin = {
      .abi_major = PQBATCH_ABI_MAJOR,
      .struct_size = sizeof plugin,
      .compiler = COMPILER,
      .flags = FLAGS,
      .implementations = implementations,
      .implementation_count = sizeof implementations / sizeof implementations[0],
  };
  return &plugin;
}
