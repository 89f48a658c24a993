#include "library/stack.h"

#include <alloca.h>

#include <cstdint>
#include <cstring>

#ifndef __OPTIMIZE__
#warning "unoptimised kernels may use more stack than is wiped"
#endif

namespace pqbatch::library {

PQBATCH_NOINLINE void probe_stack(std::size_t bytes) {
  constexpr std::size_t kSmallestPage = 4096;
  auto* const area = static_cast<volatile std::uint8_t*>(alloca(bytes));
  for (; bytes >= kSmallestPage; bytes -= kSmallestPage) {
    area[bytes - kSmallestPage] = 0;
  }
}

PQBATCH_NOINLINE void wipe_stack(std::size_t bytes) {
  void* const area = alloca(bytes);
  std::memset(area, 0, bytes);
  __asm__ volatile("" : : "r"(area) : "memory");
}

}  // namespace pqbatch::library
