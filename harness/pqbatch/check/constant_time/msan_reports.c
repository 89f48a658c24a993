/* Linked, uninstrumented, into each plug-in that is built for MemorySanitizer. */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* From the linker: where this plug-in's code lies. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

struct frame {
  const struct frame* caller;
  const char* return_address;
};

static int every_stack;

__attribute__((constructor)) static void read_setting(void) {
  const char* setting = getenv("PQBATCH_EVERY_STACK");
  every_stack = setting != NULL && *setting != 0;
}

/* Never 0. The walk ends with the plug-in's frames, since only they surely have frame pointers. */
static uint64_t digest_of(const struct frame* frame) {
  uint64_t digest = 0;
  do {
    digest = (digest ^ (uintptr_t)frame->return_address) * 0x9e3779b97f4a7c15;
    digest ^= digest >> 32;
    frame = frame->caller;
  } while (every_stack && frame->return_address >= __ehdr_start && frame->return_address < __etext);
  return digest | (uint64_t)1 << 63;
}

/* The runtime would report a leak in a loop millions of times, so the linker sends reports here. */
static int is_first_at(const struct frame* frame) {
  enum { SLOTS = 1 << 16 };
  static uint64_t seen[SLOTS];
  const uint64_t digest = digest_of(frame);
  for (size_t step = 0; step < SLOTS; ++step) {
    uint64_t found = 0;
    if (__atomic_compare_exchange_n(&seen[(digest + step) % SLOTS], &found, digest, 0,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
      return 1;
    }
    if (found == digest) {
      return 0;
    }
  }
  return 1;
}

void __real___msan_warning(void);

/* A jump, so that the runtime sees the place as its caller. */
#define REPORTER(name, parameters, is_marked)                     \
  void __wrap___msan_##name parameters {                          \
    if ((is_marked) && is_first_at(__builtin_frame_address(0))) { \
      __real___msan_warning();                                    \
    }                                                             \
  }

REPORTER(warning, (void), 1)
REPORTER(warning_with_origin, (void), 1)
REPORTER(maybe_warning_1, (uint8_t marks), marks)
REPORTER(maybe_warning_2, (uint16_t marks), marks)
REPORTER(maybe_warning_4, (uint32_t marks), marks)
REPORTER(maybe_warning_8, (uint64_t marks), marks)
