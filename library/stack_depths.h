// How much stack a call takes.
#pragma once

#include <cstddef>

#include "library/cpu.h"

// The most that the frames of a job can take: for each tier, and in a signature scheme, within that
// for each kernel of its table. The build works it out from the objects that it has compiled; see
// StackDepths.cmake.
namespace pqbatch::mldsa {
extern const std::size_t kJobStackBytes[];
}
namespace pqbatch::mlkem {
extern const std::size_t kJobStackBytes[];
}
namespace pqbatch::saber {
extern const std::size_t kJobStackBytes[];
}
namespace pqbatch::slhdsa {
extern const std::size_t kJobStackBytes[];
}
namespace pqbatch::x25519 {
extern const std::size_t kJobStackBytes[];
}

namespace pqbatch::library {

// Left empty above a job, for the frame of the function that wipes.
constexpr std::size_t kGapBytes = 256;

// Below a job's own frames: the C library's memcpy and getrandom, and the binding of their names in
// a program that has linked the static library, which saves up to 3 KiB of registers.
constexpr std::size_t kLibcBytes = 5 * 1024;

constexpr std::size_t wiped_bytes(std::size_t job_bytes) {
  return kGapBytes + job_bytes + kLibcBytes;
}

// A thread's stack also holds the frames above a job (8 KiB for a pair of Saber's items), the
// thread's descriptor and glibc's thread-local storage (8), a signal's frame (12, with AMX), and
// what the headers leave to the caller (16).
constexpr std::size_t thread_stack_bytes(std::size_t job_bytes) {
  return wiped_bytes(job_bytes) + (8 + 8 + 12 + 16) * 1024;
}

}  // namespace pqbatch::library
