#include "interruptions.h"

#include <sys/resource.h>

#include <csignal>
#include <ctime>

namespace pqbatch::runner {
namespace {

// A clock of CPU time that moves only at the scheduler's tick, as in gVisor, shows nothing.
constexpr double kCoarsestCpuStepNs = 20'000;
// The two clocks of CPU time are read in turn, and an interrupt may fall between them.
constexpr double kLeastOtherWorkNs = 50'000;
constexpr double kNegligibleShare = 0.02;

double to_ns(const timeval& time) {
  return 1e9 * static_cast<double>(time.tv_sec) + 1e3 * static_cast<double>(time.tv_usec);
}

void read_process(Usage& usage) {
  rusage counted{};
  getrusage(RUSAGE_SELF, &counted);
  usage.process_ns = to_ns(counted.ru_utime) + to_ns(counted.ru_stime);
  usage.sleeps = counted.ru_nvcsw;
  usage.preemptions = counted.ru_nivcsw;
}

void read_thread(Usage& usage) {
  usage.thread_ns = static_cast<double>(read_clock_ns(CLOCK_THREAD_CPUTIME_ID));
}

sigset_t continue_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCONT);
  return signals;
}

// The kernel counts a stopped process as one that chose to sleep.
bool was_stopped() {
  const sigset_t signals = continue_signal();
  const timespec no_wait{};
  return sigtimedwait(&signals, nullptr, &no_wait) == SIGCONT;
}

}  // namespace

Interruption judge(const Usage& before, const Usage& after, double elapsed_ns, bool has_help,
                   const ClockSteps& steps) {
  const bool was_preempted = after.preemptions != before.preemptions;
  const bool slept = after.sleeps != before.sleeps;
  if (slept || steps.cpu.ns == 0 || steps.cpu.ns > kCoarsestCpuStepNs) {
    return {0, was_preempted};
  }
  const double own_ns = after.thread_ns - before.thread_ns;
  const double away_ns = elapsed_ns - own_ns > steps.elapsed.ns ? elapsed_ns - own_ns : 0;
  if (has_help || after.process_ns - before.process_ns > own_ns + kLeastOtherWorkNs) {
    return {0, was_preempted || away_ns > kNegligibleShare * elapsed_ns};
  }
  return {away_ns, false};
}

void watch_for_stops() {
  const sigset_t signals = continue_signal();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

// Reading the thread's clock brings the process's up to date, so it comes first both times.
InterruptionWatch::InterruptionWatch() {
  read_thread(before_);
  read_process(before_);
}

void InterruptionWatch::finish() {
  read_thread(after_);
  read_process(after_);
}

Interruption InterruptionWatch::verdict(double elapsed_ns, bool has_help,
                                        const ClockSteps& steps) const {
  if (after_.sleeps != before_.sleeps && was_stopped()) {
    return {0, true};
  }
  return judge(before_, after_, elapsed_ns, has_help, steps);
}

}  // namespace pqbatch::runner
