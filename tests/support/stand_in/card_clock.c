/* No plug-in: preloaded, it lets the stand-in card move the runner's clocks. A call then shows its
 * planted time, whatever the CPU took over its outputs. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <stdint.h>
#include <time.h>

static int64_t shift_ns;

void stand_in_shift_clocks(int64_t ns) { shift_ns += ns; }

int clock_gettime(clockid_t clock, struct timespec* now) {
  static int (*real)(clockid_t, struct timespec*);
  if (real == NULL) {
    *(void**)&real = dlsym(RTLD_NEXT, "clock_gettime");
  }
  const int status = real(clock, now);
  if (status == 0 && shift_ns != 0 &&
      (clock == CLOCK_MONOTONIC || clock == CLOCK_THREAD_CPUTIME_ID)) {
    const int64_t ns = now->tv_sec * INT64_C(1000000000) + now->tv_nsec + shift_ns;
    *now = (struct timespec){ns / 1000000000, ns % 1000000000};
  }
  return status;
}
