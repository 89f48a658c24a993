/* No plug-in: preloaded, it gives the runner the clocks and counters of a less obliging machine.
 *
 *   -DTICKS_TRAP      reading the tick register raises a signal (x86-64)
 *   -DSTEP_NS=N       the clock moves in steps of N
 *   -DBACK_EVERY=N    every Nth reading, the clock falls back by an hour and stays there
 *   -DSIMULATED       time passes only when it is read, or a plug-in calls simulate_time
 *   -DCOUNTER_ERROR=E perf_event_open fails with that errno
 *   -DBIG_CPU=N       that CPU has the counters of type 4, and the others those of type 10. From
 *                     one reading to the next, an event counts 100 times its type.
 *   -DSHARED_EVERY=N  with BIG_CPU: before every Nth reading, an event is off for half the time
 */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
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
static long open_event(const struct perf_event_attr* attributes) {
  (void)attributes;
  errno = COUNTER_ERROR;
  return -1;
}
#endif

#ifdef BIG_CPU
enum { BIG = PERF_TYPE_RAW, LITTLE = 10, MOST_DESCRIPTORS = 1024 };
static struct Event {
  uint64_t type, format, readings, count, enabled, running;
} events[MOST_DESCRIPTORS];

/* As in the kernel, a generic event that names no type gets PERF_TYPE_RAW. */
static long open_event(const struct perf_event_attr* attributes) {
  const uint64_t named =
      attributes->type == PERF_TYPE_HARDWARE ? attributes->config >> 32 : attributes->type;
  const int descriptor = open("/dev/null", O_RDONLY);
  events[descriptor] = (struct Event){.type = named ? named : BIG, attributes->read_format};
  return descriptor;
}

ssize_t read(int descriptor, void* out, size_t size) {
  if (descriptor < 0 || descriptor >= MOST_DESCRIPTORS || !events[descriptor].type) {
    return syscall(SYS_read, descriptor, out, size);
  }
  struct Event* event = &events[descriptor];
  uint64_t percent = event->type == (sched_getcpu() == BIG_CPU ? BIG : LITTLE) ? 100 : 0;
#ifdef SHARED_EVERY
  percent /= ++event->readings % SHARED_EVERY ? 1 : 2;
#endif
  event->count += percent * event->type;
  event->enabled += 100;
  event->running += percent;
  uint64_t* word = out;
  *word++ = event->count;
  if (event->format & PERF_FORMAT_TOTAL_TIME_ENABLED) {
    *word++ = event->enabled;
  }
  if (event->format & PERF_FORMAT_TOTAL_TIME_RUNNING) {
    *word++ = event->running;
  }
  return (char*)word - (char*)out;
}
#endif

#if defined(COUNTER_ERROR) || defined(BIG_CPU)
long syscall(long number, ...) {
  long words[6];
  va_list given;
  va_start(given, number);
  for (int i = 0; i < 6; ++i) {
    words[i] = va_arg(given, long);
  }
  va_end(given);
  if (number == SYS_perf_event_open) {
    return open_event((const struct perf_event_attr*)words[0]);
  }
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
