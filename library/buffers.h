// The check of a caller's buffers: none is null, and no output overlaps another buffer.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pqbatch::library {

struct Buffer {
  const void* data;
  std::size_t bytes;
};

inline bool overlap(Buffer a, Buffer b) {
  if (a.data == nullptr || b.data == nullptr || a.bytes == 0 || b.bytes == 0) {
    return false;
  }
  const auto a_start = reinterpret_cast<std::uintptr_t>(a.data);
  const auto b_start = reinterpret_cast<std::uintptr_t>(b.data);
  return a_start < b_start ? b_start - a_start < a.bytes : a_start - b_start < b.bytes;
}

// The first `outputs` buffers are written and the others read.
template <std::size_t Count>
bool usable(std::size_t outputs, const Buffer (&buffers)[Count]) {
  for (std::size_t i = 0; i < Count; ++i) {
    if (buffers[i].data == nullptr) {
      return false;
    }
    for (std::size_t j = 0; j < i && j < outputs; ++j) {
      if (overlap(buffers[i], buffers[j])) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace pqbatch::library
