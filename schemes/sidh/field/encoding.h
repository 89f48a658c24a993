// Elements of Fp as little-endian bytes, not in Montgomery form, for a group of items at a time.
#pragma once

#include <algorithm>
#include <cstring>

#include "batching/arithmetic/quadratic_field.h"
#include "batching/base/rows.h"

namespace pqbatch::sidh {

// The items of a batch that share the lanes of an element. Spare lanes repeat the last item.
template <class Field>
struct Group {
  std::size_t first;
  std::size_t size;

  static constexpr std::size_t count(std::size_t items) {
    return (items + Field::kLanes - 1) / Field::kLanes;
  }

  static Group of(std::size_t items, std::size_t index) {
    const std::size_t first = index * Field::kLanes;
    return {first, std::min(Field::kLanes, items - first)};
  }

  LanePointers<const std::uint8_t, Field::kLanes> lanes(InRows rows) const {
    return spread<Field::kLanes>(rows.from(first), size);
  }

  // Reads mod p. Returns the lanes whose integer was p or more.
  PQBATCH_NOINLINE LaneMask read(typename Field::Element& r, InRows rows) const {
    typename Field::Number numbers[Field::kLanes] = {};
    const auto bytes = lanes(rows);
    LaneMask too_large = 0;
    for (std::size_t lane = 0; lane < Field::kLanes; ++lane) {
      std::memcpy(numbers[lane].words, bytes.lane[lane], Field::Prime::kBytes);
      too_large |= LaneMask{!(numbers[lane] < Field::Prime::kValue)} << lane;
    }
    Field::from_integers(r, numbers);
    return too_large;
  }

  PQBATCH_NOINLINE void write(OutRows rows, const typename Field::Element& a) const {
    typename Field::Number numbers[Field::kLanes];
    Field::to_integers(numbers, a);
    for (std::size_t lane = 0; lane < size; ++lane) {
      std::memcpy(rows[first + lane], numbers[lane].words, Field::Prime::kBytes);
    }
  }

  // In Fp2 the real part comes first.
  LaneMask read(Complex<typename Field::Element>& r, InRows rows) const {
    return read(r.re, rows) | read(r.im, rows + Field::Prime::kBytes);
  }

  void write(OutRows rows, const Complex<typename Field::Element>& a) const {
    write(rows, a.re);
    write(rows + Field::Prime::kBytes, a.im);
  }
};

}  // namespace pqbatch::sidh
