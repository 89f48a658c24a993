// Erases what a kernel leaves on the stack and in the registers.
#pragma once

#include <cstddef>

#include "batching/inline.h"
#include "library/cpu.h"

namespace pqbatch::library {

// Touches each page from the top down. A stack that is too short then faults at its guard page,
// which a kernel's large frames could step over.
void probe_stack(std::size_t bytes);

void wipe_stack(std::size_t bytes);

template <class Job>
PQBATCH_NOINLINE bool run_in_own_frame(const Job& job) {
  return job();
}

// Runs job(), then erases its frames and registers, with the compiler's spills.
template <class Job>
bool run_and_wipe(std::size_t stack_kib, const Job& job) {
  probe_stack(1024 * stack_kib);
  const bool succeeded = run_in_own_frame(job);
  clear_registers();
  wipe_stack(1024 * stack_kib);
  return succeeded;
}

}  // namespace pqbatch::library
