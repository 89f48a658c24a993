/* bare_loop PLUG-IN PRIMITIVE IMPLEMENTATION OPERATION BATCH
 *
 * Times an operation with nothing of the harness, on arbitrary bytes. Like the harness it goes
 * round 512 KiB of inputs, which the first-level cache does not hold. Prints the nanoseconds per
 * item of each millisecond's calls, for about as long as one of the harness's processes times.
 * For operations that draw no randomness,
 * keep no state, and take any bytes in constant time. */
#include <dlfcn.h>
#include <pqbatch/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SLICES = 60, SLICE_NS = 1000000, MOST_FIELDS = 8, MOST_ITEMS = 64, POOL = 512 << 10 };

static _Alignas(64) uint8_t bytes[MOST_FIELDS][POOL];
static pqbatch_column columns[MOST_FIELDS];

static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static const pqbatch_implementation* find(const char* path, const char* primitive,
                                          const char* name) {
  void* library = dlopen(path, RTLD_NOW);
  if (library == NULL) {
    return NULL;
  }
  const pqbatch_plugin* plugin =
      ((const pqbatch_plugin* (*)(void))dlsym(library, "pqbatch_plugin_entry"))();
  for (size_t i = 0; i < plugin->implementation_count; ++i) {
    const pqbatch_implementation* each = &plugin->implementations[i];
    if (strcmp(each->primitive, primitive) == 0 && strcmp(each->name, name) == 0) {
      return each;
    }
  }
  return NULL;
}

static double time_calls(const pqbatch_operation* operation, pqbatch_call* call, long calls) {
  static size_t turn;
  size_t batch_bytes = 1;
  for (size_t f = 0; f < operation->input_count; ++f) {
    batch_bytes += call->count * columns[f].stride;
  }
  const double start = now_ns();
  for (long i = 0; i < calls; ++i) {
    turn = (turn + 1) % (POOL / batch_bytes);
    for (size_t f = 0; f < operation->input_count; ++f) {
      columns[f].data = bytes[f] + turn * call->count * columns[f].stride;
    }
    operation->run(NULL, call);
  }
  return (now_ns() - start) / (double)calls;
}

int main(int argc, char** argv) {
  const pqbatch_implementation* found = argc == 6 ? find(argv[1], argv[2], argv[3]) : NULL;
  const pqbatch_operation* operation = NULL;
  for (size_t i = 0; found != NULL && i < found->operation_count; ++i) {
    operation = strcmp(found->operations[i].name, argv[4]) == 0 ? &found->operations[i] : operation;
  }
  const size_t batch = operation != NULL ? strtoul(argv[5], NULL, 10) : 0;
  if (batch == 0 || batch > MOST_ITEMS) {
    fputs("bare_loop: no such case\n", stderr);
    return 2;
  }

  static int32_t status[MOST_ITEMS];
  static const int64_t knobs[MOST_FIELDS];
  const size_t inputs = operation->input_count;
  for (size_t f = 0; f < inputs + operation->output_count; ++f) {
    const size_t size = (f < inputs ? operation->inputs[f] : operation->outputs[f - inputs]).size;
    columns[f] = (pqbatch_column){bytes[f], size, size, NULL};
    for (size_t i = 0; i < POOL; ++i) {
      bytes[f][i] = (uint8_t)random();
    }
  }
  pqbatch_call call = {sizeof call, batch, columns, columns + inputs, status, knobs, NULL, NULL, 0};

  const long calls = 1 + (long)(SLICE_NS / time_calls(operation, &call, 100));
  for (int slice = 0; slice < SLICES; ++slice) {
    printf("%f\n", time_calls(operation, &call, calls) / (double)batch);
  }
  return 0;
}
