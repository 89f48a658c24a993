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

static uint8_t* element(uint8_t* frame, const buffer* b, size_t lane, size_t index) {
  const size_t place = b->is_interleaved ? index * LANES + lane : lane * b->count + index;
  return frame + b->start + place * b->element_bytes;
}

static const uint8_t* fill(uint8_t* frame, size_t lane, const uint8_t* from) {
  for (const buffer* b = buffers; b < buffers + COUNT(buffers); ++b) {
    for (size_t index = 0; index < b->count; ++index) {
      uint64_t value = 0;
      if (b->is_input) {
        memcpy(&value, from, b->element_bytes);
        from += b->element_bytes;
      }
      value = b->bound != 0 ? value % b->bound : value;
      memcpy(element(frame, b, lane, index), &value, b->element_bytes);
    }
  }
  return from;
}

/* Lanes past the last item repeat it. */
static int load(void* state, pqbatch_call* call) {
  memset(state, GUARD_BYTE, frames_for(call->count) * ROUTINE_FRAME_BYTES);
  for (size_t item = 0; item < frames_for(call->count) / CALLS * LANES; ++item) {
    const size_t own = item < call->count ? item : call->count - 1;
    const uint8_t* from = call->inputs[0].data + own * call->inputs[0].stride;
    for (size_t turn = 0; turn < CALLS; ++turn) {
      from = fill(frame_of(state, item, turn), item % LANES, from);
    }
  }
  return PQBATCH_OK;
}

static int run(void* state, pqbatch_call* call) {
  uint8_t* const end = (uint8_t*)state + frames_for(call->count) * ROUTINE_FRAME_BYTES;
  for (uint8_t* frame = state; frame < end; frame += ROUTINE_FRAME_BYTES) {
    ROUTINE_CALL(frame);
  }
  return PQBATCH_OK;
}

static void require_guard(const uint8_t* frame, const buffer* b) {
  for (size_t at = b->start + LANES * b->count * b->element_bytes; at < b->end; ++at) {
    if (frame[at] != GUARD_BYTE) {
      fprintf(stderr, "it writes past the end of buffer %d; check the count in --routine\n",
              (int)(b - buffers) + 1);
      abort();
    }
  }
}

static int store(void* state, pqbatch_call* call) {
  for (size_t item = 0; item < call->count; ++item) {
    uint8_t* to = call->outputs[0].data + item * call->outputs[0].stride;
    for (size_t turn = 0; turn < CALLS; ++turn) {
      uint8_t* frame = frame_of(state, item, turn);
      for (const buffer* b = buffers; b < buffers + COUNT(buffers); ++b) {
        require_guard(frame, b);
        for (size_t index = 0; b->is_output && index < b->count; ++index, to += b->element_bytes) {
          memcpy(to, element(frame, b, item % LANES, index), b->element_bytes);
        }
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
