/* Two implementations of one map in one file. `heavy` takes STACK more bytes of stack than `light`,
 * and calls a function of 40,000 bytes that `light` never enters. It holds 7,000 bytes of heap at
 * most, besides what it keeps from its first call. */
#include <stdlib.h>

#include "toy.h"

enum { STACK = 200000 };
#ifdef __aarch64__
#define NOPS "10000"
#else
#define NOPS "40000"
#endif

static int light(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    put(&call->outputs[0], item, mix(get(&call->inputs[0], item), 1));
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

__attribute__((noinline)) static void long_and_deep(void) {
  volatile uint8_t frame[STACK];
  frame[0] = 1;
  __asm__ volatile("" : : "r"(frame) : "memory"); /* or clang keeps one byte of it */
  __asm__ volatile(".rept " NOPS "\nnop\n.endr");
}

static void* volatile blocks[4];

static void allocate(void) {
  blocks[0] = blocks[0] != NULL ? blocks[0] : malloc(50000);
  blocks[1] = malloc(6000);
  free(blocks[1]);
  blocks[1] = calloc(10, 100);
  blocks[2] = aligned_alloc(64, 1920);
  blocks[3] =
      strdup("seventy-nine letters and a zero make eighty bytes, and libc allocates those....");
  blocks[1] = realloc(blocks[1], 5000);
  for (size_t i = 1; i < COUNT(blocks); ++i) {
    free(blocks[i]);
  }
}

static int heavy(void* state, pqbatch_call* call) {
  allocate();
  long_and_deep();
  return light(state, call);
}

static const pqbatch_field x[] = {FIELD("x", WORD, 0)};
static const pqbatch_field y[] = {FIELD("y", WORD, 0)};
static const pqbatch_operation of_light[] = {{OPERATION("mix", light), INPUTS(x), OUTPUTS(y)}};
static const pqbatch_operation of_heavy[] = {{OPERATION("mix", heavy), INPUTS(x), OUTPUTS(y)}};
static const pqbatch_implementation implementations[] = {
    {IMPLEMENTATION("toyprint", "light", of_light), .kind = PQBATCH_KIND_MAP, .lanes = 1},
    {IMPLEMENTATION("toyprint", "heavy", of_heavy), .kind = PQBATCH_KIND_MAP, .lanes = 1}};

ENTRY(implementations)
