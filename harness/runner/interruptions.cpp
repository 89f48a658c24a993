#include "interruptions.h"

#include <sys/resource.h>

#include <csignal>
#include <ctime>
#include <fstream>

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

// A kernel that keeps no such record has no file, or one of zeros.
double read_queued_ns() {
  double running_ns = 0;
  double queued_ns = 0;
  std::ifstream("/proc/thread-self/schedstat") >> running_ns >> queued_ns;
  return running_ns > 0 ? queued_ns : NAN;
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
  const double own_ns = after.thread_ns - before.thread_ns;
  const double others_ns = after.process_ns - before.process_ns - own_ns;
  const double negligible_ns = kNegligibleShare * elapsed_ns;
  const bool is_bounded =
      after.queued_ns - before.queued_ns <= negligible_ns && others_ns <= negligible_ns;
  const bool was_preempted = after.preemptions != before.preemptions && !is_bounded;
  const bool slept = after.sleeps != before.sleeps;
  if (slept || steps.cpu.ns == 0 || steps.cpu.ns > kCoarsestCpuStepNs) {
    return {0, was_preempted};
  }
  const double away_ns = elapsed_ns - own_ns > steps.elapsed.ns ? elapsed_ns - own_ns : 0;
  if (has_help || others_ns > kLeastOtherWorkNs) {
    return {0, was_preempted || away_ns > negligible_ns};
  }
  return {away_ns, false};
}

void watch_for_stops() {
  const sigset_t signals = continue_signal();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

// Reading the thread's clock brings the process's up to date, so it comes first both times.
InterruptionWatch::InterruptionWatch(bool has_device) : has_device_(has_device) {
  before_.queued_ns = has_device_ ? read_queued_ns() : NAN;
  read_thread(before_);
  read_process(before_);
}

void InterruptionWatch::finish() {
  read_thread(after_);
  read_process(after_);
  after_.queued_ns = has_device_ ? read_queued_ns() : NAN;
}

Interruption InterruptionWatch::verdict(double elapsed_ns, bool has_help,
                                        const ClockSteps& steps) const {
  if (after_.sleeps != before_.sleeps && was_stopped()) {
    return {0, true};
  }
  return judge(before_, after_, elapsed_ns, has_help, steps);
}

}  // namespace pqbatch::runner
