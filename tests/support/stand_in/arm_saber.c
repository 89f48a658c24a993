/* Saber's plug-ins for aarch64 as the harness sees them. This machine's own code makes the outputs,
 * and each call then moves the clock of arm_system.c on by its planted time.
 *
 *   -DHOST='"FILE"'   a plug-in of Saber that runs here
 *   -DPLANTED='...'   the rows of kPlanted
 */
#include <dlfcn.h>
#include <pqbatch/plugin.h>
#include <stdlib.h>
#include <string.h>

#ifndef HOST
#define HOST "saber-portable.so"
#define PLANTED {"saber", "portable", "keygen", 0, 1}
#endif

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

void plant_time(int64_t ns);

enum { kOperations = 5, kFourAtOnce = 2 };

static const struct {
  const char *primitive, *implementation, *operation;
  int64_t variant; /* its bits are the knobs */
  int64_t item_ns;
} kPlanted[] = {PLANTED};

static const char* const kPrimitives[] = {"saber", "saber-gost"};
static const struct {
  const char *name, *features;
  uint32_t lanes;
  size_t knobs;
} kImplementations[] = {{"portable", NULL, 1, 0},
                        {"neon", "asimd", 1, 1},
                        {"neon-x2", "asimd", 2, 2},
                        {"neon-sha3-x2", "asimd sha3 atomics asimdrdm crc32", 2, 0}};

static const char* const kTechniques[] = {"best", "paper"};
static const char* const kInterleaves[] = {"2", "4"};
static const pqbatch_knob kKnobs[] = {
    {sizeof(pqbatch_knob), 0, "technique", "as for NEON", kTechniques, 0, 1, 0},
    {sizeof(pqbatch_knob), 0, "interleave", "as for NEON", kInterleaves, 0, 1, 0}};

enum { kAll = COUNT(kPrimitives) * COUNT(kImplementations) };
static pqbatch_implementation described[kAll];
static pqbatch_operation operations[kAll * kOperations];
static const pqbatch_operation* hosts[kAll * kOperations];

typedef struct {
  const pqbatch_operation* host;
  size_t lanes;
  int64_t item_ns;
} State;

static int create(const pqbatch_setup* setup, void** state) {
  const size_t index = setup->operation - operations;
  const pqbatch_implementation* const own = &described[index / kOperations];
  int64_t variant = 0;
  for (size_t knob = 0; knob < own->knob_count; ++knob) {
    variant |= setup->knobs[knob] << knob;
  }
  for (size_t row = 0; row < COUNT(kPlanted); ++row) {
    if (strcmp(kPlanted[row].primitive, own->primitive) == 0 &&
        strcmp(kPlanted[row].implementation, own->name) == 0 &&
        strcmp(kPlanted[row].operation, setup->operation->name) == 0 &&
        kPlanted[row].variant == variant) {
      State* const made = malloc(sizeof *made);
      *made = (State){hosts[index], variant & kFourAtOnce ? 4 : own->lanes, kPlanted[row].item_ns};
      *state = made;
      return PQBATCH_OK;
    }
  }
  return PQBATCH_ERROR;
}

static int run(void* state, pqbatch_call* call) {
  static const int64_t kDefaults[COUNT(kKnobs)] = {0};
  const State* const own = state;
  pqbatch_call passed = *call;
  passed.knobs = kDefaults;
  const int result = own->host->run(NULL, &passed);
  /* A partial batch costs as much as a full one. An output's byte gives noise of up to 2%. */
  const size_t paid = (call->count + own->lanes - 1) / own->lanes * own->lanes;
  const double noise = 0.98 + 0.04 * call->outputs[0].data[0] / 255;
  plant_time((int64_t)(noise * (double)paid * (double)own->item_ns));
  return result;
}

static void describe(size_t index, const pqbatch_implementation* host) {
  const size_t kind = index % COUNT(kImplementations);
  for (size_t each = 0; each < kOperations; ++each) {
    hosts[index * kOperations + each] = &host->operations[each];
    operations[index * kOperations + each] = host->operations[each];
    operations[index * kOperations + each].run = run;
  }
  pqbatch_implementation* const own = &described[index];
  *own = *host;
  own->name = kImplementations[kind].name;
  own->cpu_features = kImplementations[kind].features;
  own->lanes = kImplementations[kind].lanes;
  own->baseline = own->lanes > 1 ? "neon" : NULL;
  own->operations = &operations[index * kOperations];
  own->knobs = kKnobs;
  own->knob_count = kImplementations[kind].knobs;
  own->create = create;
  own->destroy = free;
}

const pqbatch_plugin* pqbatch_plugin_entry(void) {
  static const pqbatch_plugin kPlugin = {PQBATCH_ABI_MAJOR, sizeof kPlugin, "none", "",
                                         "stand-in",        described,      kAll};
  const pqbatch_plugin* (*entry)(void) = NULL;
  *(void**)&entry = dlsym(dlopen(HOST, RTLD_NOW | RTLD_LOCAL), "pqbatch_plugin_entry");
  const pqbatch_plugin* const host = entry();
  for (size_t index = 0; index < kAll; ++index) {
    const pqbatch_implementation* same = host->implementations;
    while (strcmp(same->primitive, kPrimitives[index / COUNT(kImplementations)]) != 0) {
      ++same;
    }
    describe(index, same);
  }
  return &kPlugin;
}
