// Evidence from the kernel that timed code was kept from running. How long it took is no evidence.
#pragma once

#include <cmath>
#include <cstdint>

#include "clocks.h"

namespace pqbatch::runner {

// What the kernel has counted for this process so far.
struct Usage {
  double thread_ns;   // CPU time of the calling thread; a hypervisor's stolen time is not in it
  double process_ns;  // of all threads
  long sleeps;
  long preemptions;
  double queued_ns = NAN;  // in which the calling thread waited for a CPU, if that was read
};

struct Interruption {
  // The part of the elapsed time in which the code did not run, where that is known.
  double lost_ns = 0;
  // The code was interrupted, for a time that is not known.
  bool spoils = false;
};

// Judges a stretch of `elapsed_ns` that lies between two readings. `has_help` says that other
// threads or a device are known to have worked in it.
//
// Code that runs on one thread and never sleeps has lost just the time that it was off its CPU.
// Any other may have gone on working meanwhile, so its loss cannot be told. A call that waits
// seconds for a device is nearly always preempted, though, and a short wait for the CPU bounds it.
Interruption judge(const Usage& before, const Usage& after, double elapsed_ns, bool has_help,
                   const ClockSteps& steps);

// Call before any thread is started: a watch then also sees that the process was stopped.
void watch_for_stops();

class InterruptionWatch {
 public:
  explicit InterruptionWatch(bool has_device);
  void finish();

  [[nodiscard]] Interruption verdict(double elapsed_ns, bool has_help,
                                     const ClockSteps& steps) const;

 private:
  bool has_device_;
  Usage before_{};
  Usage after_{};
};

}  // namespace pqbatch::runner
