/* A plug-in that does as little as the ABI allows, so that its time is the harness's own. */
#include <pqbatch/plugin.h>

static int run(void* state, pqbatch_call* call) {
  (void)state;
  for (size_t item = 0; item < call->count; ++item) {
    call->outputs[0].data[item * call->outputs[0].stride] = 0;
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

const pqbatch_plugin* pqbatch_plugin_entry(void) {
  static const pqbatch_field input = {.struct_size = sizeof input, .name = "x", .size = 1};
  static const pqbatch_field output = {.struct_size = sizeof output, .name = "y", .size = 1};
  static const pqbatch_operation operation = {.struct_size = sizeof operation,
                                              .name = "nothing",
                                              .inputs = &input,
                                              .input_count = 1,
                                              .outputs = &output,
                                              .output_count = 1,
                                              .run = run};
  static const pqbatch_implementation implementation = {.struct_size = sizeof implementation,
                                                        .primitive = "empty",
                                                        .name = "c",
                                                        .kind = PQBATCH_KIND_MAP,
                                                        .lanes = 1,
                                                        .operations = &operation,
                                                        .operation_count = 1};
  static const pqbatch_plugin plugin = {.abi_major = PQBATCH_ABI_MAJOR,
                                        .struct_size = sizeof plugin,
                                        .compiler = __VERSION__,
                                        .flags = "-O2",
                                        .implementations = &implementation,
                                        .implementation_count = 1};
  return &plugin;
}
