/* Preloaded, it makes this machine an ARM server in a virtual machine: its name, its /proc/cpuinfo,
 * a 25 MHz timer and no hardware counters. In the runner, time passes only as a plug-in plants it,
 * so no load on the real machine can show.
 *
 *   -DCPUINFO='"FILE"'  what is read in place of /proc/cpuinfo
 */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#ifndef CPUINFO
#define CPUINFO "/dev/null"
#endif

enum { kTickNs = 40, kReadingNs = 27 };

static int64_t now_ns;

void plant_time(int64_t ns) { now_ns += ns; }

static int is_runner(void) { return strcmp(program_invocation_short_name, "pqbatch-runner") == 0; }

long syscall(long number, ...) {
  if (number == SYS_perf_event_open) {
    errno = ENOENT;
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

int uname(struct utsname* name) {
  const int status = (int)syscall(SYS_uname, name);
  snprintf(name->machine, sizeof name->machine, "aarch64");
  return status;
}

/* Python opens files through this one. */
int open64(const char* file, int oflag, ...) {
  va_list given;
  va_start(given, oflag);
  const mode_t mode = va_arg(given, mode_t);
  va_end(given);
  return openat(AT_FDCWD, strcmp(file, "/proc/cpuinfo") == 0 ? CPUINFO : file, oflag, mode);
}

int clock_gettime(clockid_t clock, struct timespec* now) {
  if (!is_runner() || (clock != CLOCK_MONOTONIC && clock != CLOCK_THREAD_CPUTIME_ID)) {
    return (int)syscall(SYS_clock_gettime, clock, now);
  }
  now_ns += kReadingNs;
  const int64_t shown = now_ns - now_ns % kTickNs;
  *now = (struct timespec){shown / 1000000000, shown % 1000000000};
  return 0;
}

/* The runner is never interrupted. */
int getrusage(__rusage_who_t who, struct rusage* usage) {
  if (!is_runner()) {
    return (int)syscall(SYS_getrusage, who, usage);
  }
  *usage = (struct rusage){.ru_utime = {now_ns / 1000000000, now_ns % 1000000000 / 1000}};
  return 0;
}

#ifdef __x86_64__
/* rdtsc is made to trap, and is answered with the timer's count. Any other fault happens again. */
static void answer_rdtsc(int number, siginfo_t* cause, void* context) {
  greg_t* const registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  const void* const next = (const void*)registers[REG_RIP]; /* NOLINT(performance-no-int-to-ptr) */
  if (cause->si_code != SI_KERNEL || memcmp(next, "\x0f\x31", 2) != 0) {
    signal(number, SIG_DFL);
    return;
  }
  registers[REG_RAX] = now_ns / kTickNs & UINT32_MAX;
  registers[REG_RDX] = now_ns / kTickNs >> 32;
  registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void slow_the_ticks(void) {
  const struct sigaction action = {.sa_sigaction = answer_rdtsc, .sa_flags = SA_SIGINFO};
  if (is_runner() && sigaction(SIGSEGV, &action, NULL) == 0) {
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
  }
}
#endif
