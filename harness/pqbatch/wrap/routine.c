/* Presents one function as a plug-in; the generated routine.h describes it (see routine.py).
 *
 * An item is ROUTINE_CALLS calls, each on buffers of its own, so that the cost of entering the
 * plug-in is lost among them. Filling and reading those buffers is not timed. */
#include "routine.h"

#include <pqbatch/plugin.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
enum { LANES = ROUTINE_LANES, CALLS = ROUTINE_CALLS, GUARD_BYTE = 0xa5 };

/* A frame holds the buffers of one call, each aligned and followed by guard bytes. */
typedef struct {
  bool is_input, is_output, is_interleaved;
  size_t start, end; /* in the frame; the guard bytes reach to `end` */
  size_t element_bytes, count;
  uint64_t bound;
} buffer;

static const buffer buffers[] = {ROUTINE_BUFFERS};

static size_t frames_for(size_t items) { return (items + LANES - 1) / LANES * CALLS; }

static int create(const pqbatch_setup* setup, void** state) {
  *state = aligned_alloc(ROUTINE_ALIGNMENT, frames_for(setup->max_count) * ROUTINE_FRAME_BYTES);
  return *state != NULL ? PQBATCH_OK : PQBATCH_ERROR;
}

static uint8_t* frame_of(void* state, size_t item, size_t turn) {
  return (uint8_t*)state + (item / LANES * CALLS + turn) * ROUTINE_FRAME_BYTES;
}

static uint8_t* element(void* state, size_t item, size_t turn, const buffer* b, size_t index) {
  const size_t lane = item % LANES;
  const size_t place = b->is_interleaved ? index * LANES + lane : lane * b->count + index;
  return frame_of(state, item, turn) + b->start + place * b->element_bytes;
}

/* Returns the next value that an input is given, and moves `from` past its bytes. */
static uint64_t take(const buffer* b, const uint8_t** from) {
  uint64_t value = 0;
  memcpy(&value, *from, b->element_bytes);
  *from += b->element_bytes;
  return b->bound != 0 ? value % b->bound : value;
}

static size_t guard_start(const buffer* b) {
  return b->start + LANES * b->count * b->element_bytes;
}

/* Under AddressSanitizer, which defines these, even reading the guard bytes is a fault. */
typedef void marker(const volatile void* bytes, size_t length);
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
__attribute__((weak)) marker __asan_poison_memory_region, __asan_unpoison_memory_region;

static void mark_guards(marker* mark, uint8_t* state, size_t items) {
  for (size_t frame = 0; mark != NULL && frame < frames_for(items); ++frame) {
    for (const buffer* b = buffers; b < buffers + COUNT(buffers); ++b) {
      mark(state + frame * ROUTINE_FRAME_BYTES + guard_start(b), b->end - guard_start(b));
    }
  }
}

/* Lanes past the last item repeat it. */
static int load(void* state, pqbatch_call* call) {
  memset(state, GUARD_BYTE, frames_for(call->count) * ROUTINE_FRAME_BYTES);
  for (size_t item = 0; item < frames_for(call->count) / CALLS * LANES; ++item) {
    const size_t own = item < call->count ? item : call->count - 1;
    const uint8_t* from = call->inputs[0].data + own * call->inputs[0].stride;
    for (size_t turn = 0; turn < CALLS; ++turn) {
      for (const buffer* b = buffers; b < buffers + COUNT(buffers); ++b) {
        for (size_t index = 0; index < b->count; ++index) {
          const uint64_t value = b->is_input ? take(b, &from) : 0;
          memcpy(element(state, item, turn, b, index), &value, b->element_bytes);
        }
      }
    }
  }
  mark_guards(__asan_poison_memory_region, state, call->count);
  return PQBATCH_OK;
}

static int run(void* state, pqbatch_call* call) {
  uint8_t* const end = (uint8_t*)state + frames_for(call->count) * ROUTINE_FRAME_BYTES;
  for (uint8_t* frame = state; frame < end; frame += ROUTINE_FRAME_BYTES) {
    ROUTINE_CALL(frame);
  }
  return PQBATCH_OK;
}

static void require(bool is_so, const buffer* b, const char* fault) {
  if (!is_so) {
    fprintf(stderr, "it %s buffer %d; check that one in --routine\n", fault,
            (int)(b - buffers) + 1);
    abort();
  }
}

static void store_buffer(void* state, size_t item, size_t turn, const buffer* b,
                         const uint8_t** from, uint8_t** to) {
  for (size_t at = guard_start(b); at < b->end; ++at) {
    require(frame_of(state, item, turn)[at] == GUARD_BYTE, b, "writes past the end of");
  }
  for (size_t index = 0; index < b->count; ++index) {
    const uint64_t given = b->is_input ? take(b, from) : 0;
    const uint8_t* left = element(state, item, turn, b, index);
    if (b->is_output) {
      *to = (uint8_t*)memcpy(*to, left, b->element_bytes) + b->element_bytes;
    } else {
      require(memcmp(left, &given, b->element_bytes) == 0, b, "writes to the input in");
    }
  }
}

static int store(void* state, pqbatch_call* call) {
  mark_guards(__asan_unpoison_memory_region, state, call->count);
  for (size_t item = 0; item < call->count; ++item) {
    const uint8_t* from = call->inputs[0].data + item * call->inputs[0].stride;
    uint8_t* to = call->outputs[0].data + item * call->outputs[0].stride;
    for (size_t turn = 0; turn < CALLS; ++turn) {
      for (const buffer* b = buffers; b < buffers + COUNT(buffers); ++b) {
        store_buffer(state, item, turn, b, &from, &to);
      }
    }
    call->status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

static const pqbatch_field input = {sizeof input, PQBATCH_FIELD_SECRET, "input",
                                    ROUTINE_INPUT_BYTES};
static const pqbatch_field output = {sizeof output, PQBATCH_FIELD_SECRET, "output",
                                     ROUTINE_OUTPUT_BYTES};

static const pqbatch_operation operation = {
    .struct_size = sizeof operation,
    .flags = LANES == 1 ? PQBATCH_OPERATION_LOOP : 0,
    .name = "call",
    .inputs = &input,
    .input_count = 1,
    .outputs = &output,
    .output_count = 1,
    .run = run,
    .load = load,
    .store = store,
};

static const pqbatch_implementation implementation = {
    .struct_size = sizeof implementation,
    .flags = ROUTINE_TRAITS,
    .primitive = ROUTINE_PRIMITIVE,
    .name = ROUTINE_NAME,
    .kind = PQBATCH_KIND_MAP,
    .lanes = LANES,
    .cpu_features = ROUTINE_CPU_FEATURES,
    .baseline = ROUTINE_BASELINE,
    .operations = &operation,
    .operation_count = 1,
    .create = create,
    .destroy = free,
    .form = ROUTINE_FORM,
};

const pqbatch_plugin* pqbatch_plugin_entry(void) {
  static const pqbatch_plugin plugin = {
      .abi_major = PQBATCH_ABI_MAJOR,
      .struct_size = sizeof plugin,
      .compiler = ROUTINE_COMPILER,
      .flags = ROUTINE_FLAGS,
      .source = ROUTINE_SOURCE,
      .implementations = &implementation,
      .implementation_count = 1,
  };
  return &plugin;
}
