#include "threads.h"

#include <system_error>

namespace pqbatch::runner {
namespace {

// Leaves the core's execution units to a sibling hardware thread while spinning.
void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// One allowed CPU each, none the caller's: left alone, a new thread may start on its parent's CPU
// and stay there for longer than a slice.
std::deque<cpu_set_t> other_cpus() {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  const int own = sched_getcpu();
  std::deque<cpu_set_t> others;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (cpu != own && CPU_ISSET(cpu, &allowed)) {
      cpu_set_t& only = others.emplace_back();
      CPU_SET(cpu, &only);
    }
  }
  return others;
}

}  // namespace

LargeStackThread::LargeStackThread(std::function<void()> body, const cpu_set_t* cpus)
    : body_(std::move(body)) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kPluginStackBytes);
  if (cpus != nullptr) {
    pthread_attr_setaffinity_np(&attributes, sizeof *cpus, cpus);
  }
  const auto start = [](void* self) -> void* {
    static_cast<LargeStackThread*>(self)->body_();
    return nullptr;
  };
  const int error = pthread_create(&thread_, &attributes, start, this);
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot start a thread");
  }
}

Roaming::Roaming(const std::vector<std::size_t>& cpus) {
  sched_getaffinity(0, sizeof home_, &home_);
  cpu_set_t allowed = home_;
  for (const std::size_t cpu : cpus) {
    CPU_SET(cpu, &allowed);
  }
  sched_setaffinity(0, sizeof allowed, &allowed);
}

Roaming::~Roaming() { sched_setaffinity(0, sizeof home_, &home_); }

Team::Team(std::size_t size, Job job) : job_(std::move(job)), busy_helpers_(size - 1) {
  if (size > 1) {
    const std::deque<cpu_set_t> cpus = other_cpus();
    for (std::size_t member = 1; member < size; ++member) {
      helpers_.emplace_back([this, member] { serve(member); }, &cpus.at(member - 1));
    }
    await_helpers();
  }
}

Team::~Team() {
  dismissed_ = true;
  ++started_jobs_;
}

void Team::run() {
  if (helpers_.empty()) {
    job_(0);
    return;
  }
  busy_helpers_ = helpers_.size();
  ++started_jobs_;
  job_(0);
  await_helpers();
}

void Team::await_helpers() const {
  while (busy_helpers_ != 0) {
    relax();
  }
}

void Team::serve(std::size_t member) {
  for (std::uint64_t done = 0;; ++done) {
    --busy_helpers_;
    while (started_jobs_ == done) {
      relax();
    }
    if (dismissed_) {
      return;
    }
    job_(member);
  }
}

}  // namespace pqbatch::runner
