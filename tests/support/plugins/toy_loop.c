/* A map whose `run` is an assembly loop of 2 TURNS + 3 instructions, whatever the batch. The real
 * work is in `store`, which is not measured. */
#include "toy.h"

#ifndef TURNS
#define TURNS 1000
#endif
#ifndef NAME
#define NAME "loop"
#endif
#ifndef FEATURES
#define FEATURES NULL
#endif
#define QUOTED(text) #text
#define TEXT(macro) QUOTED(macro)

#ifdef __aarch64__
#define LOOP "mov w0, " TEXT(TURNS) "\n1: subs w0, w0, 1\nb.ne 1b\nnop\nret\n"
#else
#define LOOP "mov $" TEXT(TURNS) ", %eax\n1: dec %eax\njnz 1b\nnop\nret\n"
#endif
__asm__(".pushsection .text\n.balign 64\n.globl spin\n.hidden spin\nspin:\n" LOOP ".popsection");
int spin(void* state, pqbatch_call* call);

static int load(void* state, pqbatch_call* call) {
  (void)state;
  (void)call;
  return PQBATCH_OK;
}

static int store(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    put(&call->outputs[0], item, mix(get(&call->inputs[0], item), 1));
    call->status[item] = PQBATCH_OK;
  }
#ifdef WRONG_AT_BATCH
  if (call->count == WRONG_AT_BATCH) {
    put(&call->outputs[0], 0, 0);
  }
#endif
  return PQBATCH_OK;
}

static const pqbatch_field x[] = {FIELD("x", WORD, 0)};
static const pqbatch_field y[] = {FIELD("y", WORD, 0)};
static const pqbatch_operation operations[] = {
    {OPERATION("spin", spin), INPUTS(x), OUTPUTS(y), .load = load, .store = store}};
static const pqbatch_implementation implementations[] = {
    {IMPLEMENTATION("toyloop", NAME, operations), .kind = PQBATCH_KIND_MAP, .lanes = 1,
     .cpu_features = FEATURES}};

ENTRY(implementations)
