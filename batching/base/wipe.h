// Erases secrets in a way that the compiler cannot drop as a dead store.
#pragma once

#include <cstring>
#include <type_traits>

#include "batching/base/inline.h"

namespace pqbatch {

// The first `count` objects of an array.
template <class T>
PQBATCH_INLINE void wipe(T* objects, std::size_t count) {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
  constexpr std::size_t kFewStores = 256;
  std::size_t bytes = count * sizeof(T);
  if (!__builtin_constant_p(bytes) || bytes > kFewStores) {
    __asm__("" : "+r"(bytes));  // or gcc writes REP STOS, which starts slower than a call of memset
  }
  std::memset(objects, 0, bytes);
  __asm__ volatile("" : : "r"(objects) : "memory");
}

template <class T>
PQBATCH_INLINE void wipe(T& object) {
  wipe(&object, 1);
}

}  // namespace pqbatch
