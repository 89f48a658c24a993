#include "clocks.h"

#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace pqbatch::runner {
namespace {

// These registers tick at a fixed rate, whatever the core's: they are not cycles.
#if defined(__x86_64__)
constexpr const char* kTickRegister = "rdtsc";
std::uint64_t read_tick_register() {
  __builtin_ia32_lfence();
  return __builtin_ia32_rdtsc();
}
#elif defined(__aarch64__)
constexpr const char* kTickRegister = "cntvct_el0";
std::uint64_t read_tick_register() {
  std::uint64_t ticks = 0;
  asm volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
}
#else
constexpr const char* kTickRegister = "a tick register";
std::uint64_t read_tick_register() { __builtin_trap(); }
#endif

int open_event(std::uint32_t type, std::uint64_t event) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = type;
  attributes.config = event;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  attributes.inherit = 1;
  // Not pinned: a thread's copy of a pinned event that finds no register stops both of these times,
  // and so leaves no trace of what it missed.
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  return static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0));
}

ClockStep find_step(clockid_t clock) {
  constexpr int kSteps = 3;               // an interruption may lengthen some
  constexpr int kMostReadings = 1 << 23;  // enough for three ticks of 10 ms
  std::int64_t least = 0;
  bool is_coarse = false;
  std::int64_t last = read_clock_ns(clock);
  for (int seen = 0, readings = 0; seen < kSteps && readings < kMostReadings; ++readings) {
    const std::int64_t now = read_clock_ns(clock);
    if (now > last) {
      least = seen++ == 0 ? now - last : std::min(least, now - last);
    }
    is_coarse = is_coarse || now == last;
    last = now;
  }
  return {static_cast<double>(least), is_coarse};
}

}  // namespace

std::int64_t read_clock_ns(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return std::int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

bool survives(void (*probe)()) {
  const pid_t child = fork();
  if (child == 0) {
    probe();
    _exit(0);
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

std::optional<double> advance(std::uint64_t before, std::uint64_t after) {
  const auto step = static_cast<std::int64_t>(after - before);
  return step >= 0 ? std::optional(static_cast<double>(step)) : std::nullopt;
}

std::string explain_counter_error(int error) {
  switch (error) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
      return "this machine exposes no hardware counters, as is usual in a virtual machine";
    case EPERM:
    case EACCES:
      return "not permitted; set kernel.perf_event_paranoid to 2 or less, or give the container "
             "CAP_PERFMON";
    default:
      return std::string("perf_event_open failed: ") + std::strerror(error);
  }
}

HardwareCounter::HardwareCounter(std::uint32_t type, std::uint64_t event)
    : descriptor_(open_event(type, event)), error_(errno) {}

HardwareCounter::~HardwareCounter() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

std::optional<HardwareCounter::Reading> HardwareCounter::read() const {
  Reading reading{};
  if (descriptor_ < 0 || ::read(descriptor_, &reading, sizeof reading) != sizeof reading) {
    return std::nullopt;
  }
  return reading;
}

std::optional<double> HardwareCounter::between(const std::optional<Reading>& before,
                                               const std::optional<Reading>& after) {
  if (!before || !after ||
      after->enabled_ns - before->enabled_ns != after->running_ns - before->running_ns) {
    return std::nullopt;
  }
  return advance(before->count, after->count);
}

std::string HardwareCounter::source() const {
  return descriptor_ >= 0 ? "perf_event_open" : "none: " + explain_counter_error(error_);
}

Clocks::Clocks(const Events& events)
    : has_ticks_(survives([] { read_tick_register(); })),
      cycles_(events.type, events.cycles),
      instructions_(events.type, events.instructions) {}

std::string Clocks::ns_source() { return "CLOCK_MONOTONIC"; }

std::string Clocks::tick_source() const {
  return has_ticks_ ? kTickRegister : std::string("none: reading ") + kTickRegister + " traps";
}

const ClockSteps& Clocks::steps() {
  static const ClockSteps found{find_step(CLOCK_MONOTONIC), find_step(CLOCK_THREAD_CPUTIME_ID)};
  return found;
}

Clocks::Reading Clocks::ticks() const {
  return has_ticks_ ? Reading(read_tick_register()) : std::nullopt;
}

}  // namespace pqbatch::runner
