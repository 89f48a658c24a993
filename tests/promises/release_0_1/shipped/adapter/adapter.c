/* Presents outside code as a plug-in. It is compiled for the baseline CPU and sees none of that
 * code's headers: the generated wrapped.h declares its functions, and defines the WRAPPED_ macros
 * (see glue.py). */
#include <pqbatch/plugin.h>
#include <stdlib.h>
#include <string.h>

#include "wrapped.h"

#define LANES WRAPPED_LANES
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* Each operation gets its own copy of the loops, so that single-item code pays for none of them. */
#define SPECIALISED static inline __attribute__((always_inline))

enum { PK, SK, CT, SS, MSG, SIG, SM, OPENED, FIELDS };

/* The arguments of one call of the code. */
typedef struct {
  size_t width; /* lanes that it works on, padding included */
  uint8_t* at[FIELDS][LANES];
  size_t length[FIELDS][LANES];
  int status[LANES];
} group;

/* Where items go that cannot stay in the harness's columns. */
typedef struct {
  uint8_t* data[FIELDS];
  size_t size[FIELDS];
} scratch;

static uint8_t* rows(scratch* state, int field, size_t row_size) {
  if (state->size[field] < LANES * row_size) {
    free(state->data[field]);
    state->size[field] = LANES * row_size;
    if ((state->data[field] = calloc(LANES, row_size)) == NULL) {
      abort();
    }
  }
  return state->data[field];
}

static int create(const pqbatch_setup* setup, void** state) {
  (void)setup;
  return (*state = calloc(1, sizeof(scratch))) ? PQBATCH_OK : PQBATCH_ERROR;
}

static void destroy(void* state) {
  for (int field = 0; field < FIELDS; ++field) {
    free(((scratch*)state)->data[field]);
  }
  free(state);
}

/* randombytes takes no context, so the items at hand are kept for each thread. */
static _Thread_local struct {
  const pqbatch_call* call;
  size_t first, count, width;
  const char* owners; /* of the requests to come: a lane plus 1, or WRAPPED_EVERY_LANE */
  uint64_t filler;
} current;

static int draw_for_lane(size_t lane, uint8_t* out, size_t length) {
  if (lane < current.count) {
    current.call->random(current.call->random_source, current.first + lane, out, length);
    return 0;
  }
  /* A lane of padding must not get constant bytes, or it might reject them for ever. */
  for (size_t i = 0; i < length; ++i) {
    current.filler = current.filler * 6364136223846793005U + 1;
    out[i] = (uint8_t)(current.filler >> 56);
  }
  return 0;
}

__attribute__((unused)) static int draw_in_order(uint8_t* out, size_t length) {
  const size_t owner = LANES > 1 && *current.owners ? (size_t)*current.owners++ : 1;
  if (owner != WRAPPED_EVERY_LANE) {
    return draw_for_lane(owner - 1, out, length);
  }
  const size_t share = length / current.width;
  for (size_t lane = 0; lane < current.width; ++lane) {
    draw_for_lane(lane, out + lane * share, share);
  }
  return 0;
}

WRAPPED_GENERATORS

/* How the code does one operation. */
typedef struct {
  int (*code)(scratch* state, group* g); /* 0 is success */
  unsigned packed;                       /* bit f: the items of field f must lie back to back */
  int counted;                           /* it takes a count, so a partial group is not padded */
  const char* const* owners;             /* by count, if counted */
  int failure;
  int input_count, inputs[3];
  int output_count, outputs[2];
} method;

static const size_t sizes[FIELDS] = {[PK] = WRAPPED_PK_BYTES,   [SK] = WRAPPED_SK_BYTES,
                                     [CT] = WRAPPED_CT_BYTES,   [SS] = WRAPPED_SS_BYTES,
                                     [SIG] = WRAPPED_SIG_BYTES, [SM] = WRAPPED_SIG_BYTES};

SPECIALISED int must_copy(const method* how, int field, const pqbatch_column* column, size_t count,
                          size_t width) {
  return (how->packed >> field & 1) && (count < width || column->stride != sizes[field]);
}

/* Runs `count` items in one call, and returns the code's own result. Padding repeats the first. */
SPECIALISED int run_group(const method* how, scratch* state, pqbatch_call* call, size_t first,
                          size_t count) {
  group g;
  const size_t width = g.width = how->counted ? count : LANES;
  for (int i = 0; i < how->input_count; ++i) {
    const int field = how->inputs[i];
    const pqbatch_column* column = &call->inputs[i];
    for (size_t lane = 0; lane < width; ++lane) {
      const size_t item = first + (lane < count ? lane : 0), size = sizes[field];
      const size_t length = g.length[field][lane] = field < MSG ? size : column->lengths[item];
      g.at[field][lane] = column->data + item * column->stride;
      if (must_copy(how, field, column, count, width)) {
        g.at[field][lane] = memcpy(rows(state, field, size) + lane * size, g.at[field][lane],
                                   length < size ? length : size);
      }
    }
  }
  for (int i = 0; i < how->output_count; ++i) {
    const int field = how->outputs[i];
    const pqbatch_column* column = &call->outputs[i];
    for (size_t lane = 0; lane < width; ++lane) {
      g.length[field][lane] = 0;
      g.at[field][lane] = lane >= count || must_copy(how, field, column, count, width)
                              ? rows(state, field, column->capacity) + lane * column->capacity
                              : column->data + (first + lane) * column->stride;
    }
  }
  memset(g.status, 0, sizeof g.status);
  current.call = call, current.first = first, current.count = count;
  if (LANES > 1) {
    current.width = width, current.owners = how->owners[how->counted ? count - 1 : 0];
  }

  const int result = how->code(state, &g);

  for (size_t lane = 0; lane < count; ++lane) {
    for (int i = 0; i < how->output_count; ++i) {
      const int field = how->outputs[i];
      const pqbatch_column* column = &call->outputs[i];
      if (must_copy(how, field, column, count, width)) {
        memcpy(column->data + (first + lane) * column->stride, g.at[field][lane], sizes[field]);
      }
      if (field >= MSG) {
        column->lengths[first + lane] = g.length[field][lane];
      }
    }
    call->status[first + lane] = result == 0 && g.status[lane] == 0 ? PQBATCH_OK : how->failure;
  }
  return result;
}

SPECIALISED int run_batch(const method* how, scratch* state, pqbatch_call* call) {
  for (size_t first = 0; first < call->count; first += LANES) {
    const size_t count = LANES == 1 || call->count - first > LANES ? LANES : call->count - first;
    /* One result for several items does not say which was rejected, so each is then run alone. */
    if (run_group(how, state, call, first, count) != 0 && count > 1 &&
        how->failure == PQBATCH_REJECTED) {
      for (size_t item = first; item < first + count; ++item) {
        run_group(how, state, call, item, 1);
      }
    }
  }
  return PQBATCH_OK;
}

/* Defines call_NAME, which calls one function of the code. */
#define FUNCTION(name, NAME)                         \
  static int call_##name(scratch* state, group* g) { \
    (void)state;                                     \
    return WRAPPED_##NAME##_CALL(g);                 \
  }
/* Defines run_NAME, which passes its arguments as the function NAME takes them. */
#define RUN(name, code, NAME, ...)                                                              \
  static int run_##name(void* state, pqbatch_call* call) {                                      \
    static const char* const owners[] = WRAPPED_##NAME##_OWNERS;                                \
    static const method how = {code, WRAPPED_##NAME##_PACKED, WRAPPED_##NAME##_COUNTED, owners, \
                               __VA_ARGS__};                                                    \
    return run_batch(&how, state, call);                                                        \
  }

#define FIELD(name, size, flags) {sizeof(pqbatch_field), flags, name, size}
#define PK_FIELD FIELD("pk", WRAPPED_PK_BYTES, 0)
#define SK_FIELD FIELD("sk", WRAPPED_SK_BYTES, PQBATCH_FIELD_SECRET)
#define OPERATION(title, function) \
  .struct_size = sizeof(pqbatch_operation), .name = (title), .run = (function)
#define INPUTS(fields) .inputs = (fields), .input_count = COUNT(fields)
#define OUTPUTS(fields) .outputs = (fields), .output_count = COUNT(fields)

FUNCTION(keygen, KEYGEN)
RUN(keygen, call_keygen, KEYGEN, PQBATCH_ERROR, 0, {0}, 2, {PK, SK})
static const pqbatch_field key_pair[] = {PK_FIELD, SK_FIELD};

#if WRAPPED_IS_KEM
#include "adapter_kem.h"
#else
#include "adapter_signature.h"
#endif

static const pqbatch_implementation implementation = {
    .struct_size = sizeof implementation,
    .flags = WRAPPED_TRAITS,
    .primitive = WRAPPED_PRIMITIVE,
    .name = WRAPPED_NAME,
    .kind = KIND,
    .lanes = LANES,
    .cpu_features = WRAPPED_CPU_FEATURES,
    .baseline = WRAPPED_BASELINE,
    .kat_sha256 = WRAPPED_KAT_SHA256,
    .kat_generator = WRAPPED_KAT_GENERATOR,
    .operations = operations,
    .operation_count = COUNT(operations),
    .create = create,
    .destroy = destroy,
};

const pqbatch_plugin* pqbatch_plugin_entry(void) {
  static const pqbatch_plugin plugin = {
      .abi_major = PQBATCH_ABI_MAJOR,
      .struct_size = sizeof plugin,
      .compiler = WRAPPED_COMPILER,
      .flags = WRAPPED_FLAGS,
      .source = WRAPPED_SOURCE,
      .implementations = &implementation,
      .implementation_count = 1,
  };
  return &plugin;
}
