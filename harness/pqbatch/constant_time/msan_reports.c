/* Linked, uninstrumented, into each plug-in that is built for MemorySanitizer. */
#include <stddef.h>
#include <stdint.h>

/* The runtime would report a leak in a loop millions of times, so the linker sends reports here. */
static int is_first_at(void* place) {
  enum { SLOTS = 1 << 16 };
  static void* seen[SLOTS];
  for (size_t step = 0; step < SLOTS; ++step) {
    void* found = NULL;
    if (__atomic_compare_exchange_n(&seen[((uintptr_t)place + step) % SLOTS], &found, place, 0,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
      return 1;
    }
    if (found == place) {
      return 0;
    }
  }
  return 1;
}

void __real___msan_warning(void);

/* A jump, so that the runtime sees the place as its caller. */
#define REPORTER(name, parameters, is_marked)                      \
  void __wrap___msan_##name parameters {                           \
    if ((is_marked) && is_first_at(__builtin_return_address(0))) { \
      __real___msan_warning();                                     \
    }                                                              \
  }

REPORTER(warning, (void), 1)
REPORTER(warning_with_origin, (void), 1)
REPORTER(maybe_warning_1, (uint8_t marks), marks)
REPORTER(maybe_warning_2, (uint16_t marks), marks)
REPORTER(maybe_warning_4, (uint32_t marks), marks)
REPORTER(maybe_warning_8, (uint64_t marks), marks)
