#include "library/stack.h"

#include <alloca.h>

#include <cstdint>
#include <cstring>

#include "batching/base/inline.h"
#include "library/cpu.h"
#include "library/stack_depths.h"

namespace pqbatch::library {
namespace {

// Touches each page from the top down. A stack that is too short then faults at its guard page,
// which a kernel's large frames could step over.
PQBATCH_NOINLINE void probe_stack(std::size_t bytes) {
  constexpr std::size_t kSmallestPage = 4096;
  auto* const area = static_cast<volatile std::uint8_t*>(alloca(bytes));
  for (; bytes >= kSmallestPage; bytes -= kSmallestPage) {
    area[bytes - kSmallestPage] = 0;
  }
  area[0] = 0;
}

// wipe_stack cannot reach its own frame, so the job starts below where that will be.
PQBATCH_NOINLINE bool run_below_gap(bool (*call)(const void* job), const void* job) {
  std::uint8_t gap[kGapBytes];
  const bool succeeded = call(job);
  __asm__ volatile("" : : "r"(gap) : "memory");
  clear_registers();
  return succeeded;
}

PQBATCH_NOINLINE void wipe_stack(std::size_t bytes) {
  void* const area = alloca(bytes);
  std::memset(area, 0, bytes);
  __asm__ volatile("" : : "r"(area) : "memory");
}

}  // namespace

bool run_and_wipe(std::size_t job_bytes, bool (*call)(const void* job), const void* job) {
  probe_stack(wiped_bytes(job_bytes));
  const bool succeeded = run_below_gap(call, job);
  wipe_stack(wiped_bytes(job_bytes));
  return succeeded;
}

}  // namespace pqbatch::library
