/* Maps on a pretended device. "toyasync" works on another thread, after a copy and before one.
 * "toyvaried" reports its input's low byte as its time, which shows what each call was given.
 * "toycpus" reports how many CPUs a thread that it started could use. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <pthread.h>
#include <sched.h>
#include <time.h>

#include "toy.h"

enum { COPY_NS = 200000, KERNEL_NS = 100000 };

static void spend(long ns) { nanosleep(&(struct timespec){0, ns}, NULL); }

static int run_host(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    put(&call->outputs[0], item, mix(get(&call->inputs[0], item), 1));
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

static void* work(void* call) {
  spend(COPY_NS);
  spend(KERNEL_NS);
  spend(COPY_NS);
  run_host(NULL, call);
  return NULL;
}

static int run_and_wait(void* state, pqbatch_call* call) {
  (void)state;
  pthread_t device = 0;
  if (pthread_create(&device, NULL, work, call) != 0 || pthread_join(device, NULL) != 0) {
    return PQBATCH_ERROR;
  }
  call->device_ns = KERNEL_NS;
  return PQBATCH_OK;
}

/* What the host sees of a launch that it does not wait for. */
static int run_and_leave(void* state, pqbatch_call* call) {
  (void)state;
  memset(call->status, 0, call->count * sizeof *call->status);
  call->device_ns = KERNEL_NS;
  return PQBATCH_OK;
}

static int run_varied(void* state, pqbatch_call* call) {
  call->device_ns = 1 + *at(&call->inputs[0], 0);
  return run_host(state, call);
}

static int run_counting_cpus(void* state, pqbatch_call* call) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    return PQBATCH_ERROR;
  }
  call->device_ns = (uint64_t)CPU_COUNT(&allowed);
  return run_host(state, call);
}

static const pqbatch_field x[] = {FIELD("x", WORD, 0)};
static const pqbatch_field y[] = {FIELD("y", WORD, 0)};
static const pqbatch_operation host[] = {{OPERATION("mix", run_host), INPUTS(x), OUTPUTS(y)}};
static const pqbatch_operation waits[] = {{OPERATION("mix", run_and_wait), INPUTS(x), OUTPUTS(y)}};
static const pqbatch_operation hasty[] = {{OPERATION("mix", run_and_leave), INPUTS(x), OUTPUTS(y)}};
static const pqbatch_operation varied[] = {{OPERATION("mix", run_varied), INPUTS(x), OUTPUTS(y)}};
static const pqbatch_operation cpus[] = {
    {OPERATION("mix", run_counting_cpus), INPUTS(x), OUTPUTS(y)}};

static const pqbatch_implementation implementations[] = {
    {IMPLEMENTATION("toyasync", "host", host), .kind = PQBATCH_KIND_MAP, .lanes = 1},
    {IMPLEMENTATION("toyasync", "waits", waits), .kind = PQBATCH_KIND_MAP, .lanes = LANES},
    {IMPLEMENTATION("toyasync", "hasty", hasty), .kind = PQBATCH_KIND_MAP, .lanes = LANES},
    {IMPLEMENTATION("toyvaried", "one", varied), .kind = PQBATCH_KIND_MAP, .lanes = 1},
    {IMPLEMENTATION("toyvaried", "other", varied), .kind = PQBATCH_KIND_MAP, .lanes = 1},
    {IMPLEMENTATION("toycpus", "one", cpus), .kind = PQBATCH_KIND_MAP, .lanes = 1},
};

ENTRY(implementations)
