// Where the items of a batch are in memory, and where their randomness comes from.
#pragma once

#include <cstddef>
#include <cstdint>

#include "batching/base/inline.h"

namespace pqbatch {

// One byte string for each item, at a fixed distance. Stride 0 gives all items the same one.
template <class Byte>
struct Rows {
  Byte* data;
  std::size_t stride;

  PQBATCH_INLINE Byte* operator[](std::size_t item) const { return data + item * stride; }
  // The same strings, less their first `bytes`.
  PQBATCH_INLINE Rows operator+(std::size_t bytes) const { return {data + bytes, stride}; }
  // The strings of item `first` and those after it.
  PQBATCH_INLINE Rows from(std::size_t first) const { return {(*this)[first], stride}; }
  PQBATCH_INLINE operator Rows<const Byte>() const { return {data, stride}; }
};

using InRows = Rows<const std::uint8_t>;
using OutRows = Rows<std::uint8_t>;

// The rows of a two-dimensional array.
template <class Byte, std::size_t Items, std::size_t Bytes>
PQBATCH_INLINE Rows<Byte> rows_of(Byte (&array)[Items][Bytes]) {
  return {reinterpret_cast<Byte*>(array), Bytes};
}

// One stream of random bytes for each item.
struct Random {
  void (*draw)(void* source, std::size_t item, std::uint8_t* out, std::size_t length);
  void* source;
};

// One address for each lane.
template <class Byte, std::size_t Lanes>
struct LanePointers {
  Byte* lane[Lanes];
};

// Gives items 0 to count - 1 a lane each, or as many as fit; count >= 1. Spare lanes repeat
// the last item: they read and write its bytes again, so a partial group needs no other care.
template <std::size_t Lanes, class Byte>
PQBATCH_INLINE LanePointers<Byte, Lanes> spread(Rows<Byte> rows, std::size_t count) {
  LanePointers<Byte, Lanes> pointers;
  for (std::size_t i = 0; i < Lanes; ++i) {
    pointers.lane[i] = i == 0 || i < count ? rows[i] : pointers.lane[i - 1];
  }
  return pointers;
}

}  // namespace pqbatch
