// Erases secrets in a way that the compiler cannot drop as a dead store.
#pragma once

#include <cstring>
#include <type_traits>

#include "batching/base/inline.h"

namespace pqbatch {

template <class T>
PQBATCH_INLINE void wipe(T& object) {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);
  std::memset(&object, 0, sizeof object);
  __asm__ volatile("" : : "r"(&object) : "memory");
}

}  // namespace pqbatch
