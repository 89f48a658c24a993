// Threads for plug-in code.
#pragma once

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

namespace pqbatch::runner {

// What the ABI promises.
constexpr std::size_t kPluginStackBytes = std::size_t{64} << 20;

// A thread with that much stack, joined on destruction.
class LargeStackThread {
 public:
  explicit LargeStackThread(std::function<void()> body, const cpu_set_t* cpus = nullptr);
  LargeStackThread(const LargeStackThread&) = delete;
  LargeStackThread& operator=(const LargeStackThread&) = delete;
  ~LargeStackThread() { pthread_join(thread_, nullptr); }

 private:
  std::function<void()> body_;
  pthread_t thread_{};
};

// For a thread that was started on one CPU, its home: lets it use more of them for a while.
class Roaming {
 public:
  explicit Roaming(const std::vector<std::size_t>& cpus);
  Roaming(const Roaming&) = delete;
  Roaming& operator=(const Roaming&) = delete;
  ~Roaming();

 private:
  cpu_set_t home_{};
};

// The calling thread, as member 0, and `size - 1` more that spin between jobs, so that handing out
// a job costs a cache line's travel and no system call. Keep a team only for one slice.
class Team {
 public:
  using Job = std::function<void(std::size_t member)>;

  Team(std::size_t size, Job job);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  // Has every member do the job once, and returns when all have.
  void run();

 private:
  void serve(std::size_t member);
  void await_helpers() const;

  Job job_;
  bool dismissed_ = false;
  alignas(64) std::atomic<std::uint64_t> started_jobs_{0};
  alignas(64) std::atomic<std::size_t> busy_helpers_;
  std::deque<LargeStackThread> helpers_;  // last, so that they are joined first
};

}  // namespace pqbatch::runner
