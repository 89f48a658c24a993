/* No plug-in: preloaded, it gives the runner the clocks and counters of a less obliging machine.
 *
 *   -DTICKS_TRAP      reading the tick register raises a signal (x86-64)
 *   -DSTEP_NS=N       the clock moves in steps of N
 *   -DBACK_EVERY=N    every Nth reading, the clock falls back by an hour and stays there
 *   -DSIMULATED       time passes only when it is read, or a plug-in calls simulate_time
 *   -DCOUNTER_ERROR=E perf_event_open fails with that errno
 */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int is_runner(void) { return strcmp(program_invocation_short_name, "pqbatch-runner") == 0; }

#ifdef TICKS_TRAP
__attribute__((constructor)) static void forbid_ticks(void) {
  if (is_runner()) {
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
  }
}
#endif

#ifdef COUNTER_ERROR
long syscall(long number, ...) {
  if (number == SYS_perf_event_open) {
    errno = COUNTER_ERROR;
    return -1;
  }
  long words[6];
  va_list given;
  va_start(given, number);
  for (int i = 0; i < 6; ++i) {
    words[i] = va_arg(given, long);
  }
  va_end(given);
  long (*real)(long, ...) = NULL;
  *(void**)&real = dlsym(RTLD_NEXT, "syscall");
  return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
#else
#ifdef SIMULATED
static int64_t running_ns;
static int64_t away_ns;

void simulate_time(int64_t running, int64_t away) {
  running_ns += running;
  away_ns += away;
}
#endif

/* Asks the kernel, since the C library's own way reads the tick register. */
int clock_gettime(clockid_t clock, struct timespec* now) {
  const int status = (int)syscall(SYS_clock_gettime, clock, now);
#ifdef SIMULATED
  if ((clock == CLOCK_MONOTONIC || clock == CLOCK_THREAD_CPUTIME_ID) && is_runner()) {
    running_ns += 20;
    const int64_t ns = running_ns + (clock == CLOCK_MONOTONIC ? away_ns : 0);
    *now = (struct timespec){ns / 1000000000, ns % 1000000000};
  }
#endif
  if (status != 0 || clock != CLOCK_MONOTONIC || !is_runner()) {
    return status;
  }
#ifdef STEP_NS
  now->tv_nsec -= now->tv_nsec % STEP_NS;
#endif
#ifdef BACK_EVERY
  static int64_t readings;
  now->tv_sec -= 3600 * (++readings / BACK_EVERY);
#endif
  return 0;
}
#endif
