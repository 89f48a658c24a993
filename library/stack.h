// Erases what a kernel leaves on the stack and in the registers.
#pragma once

#include <cstddef>

namespace pqbatch::library {

bool run_and_wipe(std::size_t job_bytes, bool (*call)(const void* job), const void* job);

// stack_depth.awk finds the jobs by this name.
template <class Job>
bool call_job(const void* job) {
  return (*static_cast<const Job*>(job))();
}

// Returns job(), after erasing its frames and registers, with the compiler's spills.
// `job_bytes` is from stack_depths.h.
template <class Job>
bool run_and_wipe(std::size_t job_bytes, const Job& job) {
  return run_and_wipe(job_bytes, call_job<Job>, &job);
}

}  // namespace pqbatch::library
