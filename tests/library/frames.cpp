// A job and a table of two kernels whose frames are known, for the tests of stack_depth.awk.
// Compiled once with KERNELS and once without.
#include <alloca.h>

#include <cstddef>

using Kernel = void(std::size_t);
extern Kernel* const kTable[2];

template <std::size_t Bytes, Kernel*... Callees>
__attribute__((noinline)) void frame(std::size_t n) {
#ifdef UNBOUNDED
  void* const area = alloca(n);
#else
  char area[Bytes];
#endif
  (Callees(n), ...);
  __asm__ volatile("" : : "r"(area), "r"(n) : "memory");
}

#ifdef KERNELS
void last(std::size_t n) {
#ifdef RECURSIVE
  frame<100, last>(n);
#endif
  frame<10000>(n);
}

Kernel* const kTable[2] = {frame<20000, frame<15000>, frame<30000, last>>, frame<100000>};
#else
void call_job(std::size_t n) {
  frame<5000>(n);
  kTable[n](n);
}
#endif
