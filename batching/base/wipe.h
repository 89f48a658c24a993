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
  std::memset(objects, 0, count * sizeof(T));
  __asm__ volatile("" : : "r"(objects) : "memory");
}

template <class T>
PQBATCH_INLINE void wipe(T& object) {
  wipe(&object, 1);
}

}  // namespace pqbatch
