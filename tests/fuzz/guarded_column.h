// A column on the heap in which nothing but the items' own bytes may be touched.
#pragma once

#include <pqbatch/plugin.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "tests/fuzz/choices.h"

// AddressSanitizer's, and null without it.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
__attribute__((weak)) void __asan_poison_memory_region(const volatile void*, std::size_t);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void*, std::size_t);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace pqbatch::fuzz {

struct Layout {
  std::size_t offset = 0;  // of the first item from a multiple of 64
  bool gaps = true;        // between the items, with an odd stride; else they are packed
};

// All else is poisoned, from the very byte after each item. Since ASan tracks 8 bytes at a time, up
// to 7 before an item stay readable. Writes are found anywhere, even those of assembly and of
// release builds, by comparing the memory afterwards.
class GuardedColumn {
 public:
  GuardedColumn(const pqbatch_field& field, std::vector<std::size_t> lengths, Layout layout)
      : lengths_(std::move(lengths)) {
    column_.capacity = *std::max_element(lengths_.begin(), lengths_.end());
    if ((field.flags & PQBATCH_FIELD_SHARED) == 0) {
      column_.stride = layout.gaps ? (column_.capacity + kGuard) | 1 : column_.capacity;
    }
    if ((field.flags & PQBATCH_FIELD_VARIABLE) != 0) {
      column_.lengths = lengths_.data();
    }
    const std::size_t span = (lengths_.size() - 1) * column_.stride + column_.capacity;
    memory_.assign(kGuard + 2 * kAlignment + span + kGuard, 0xa5 ^ layout.offset);
    const std::size_t misalignment = reinterpret_cast<std::uintptr_t>(memory_.data()) % kAlignment;
    column_.data = &memory_[kGuard + kAlignment - misalignment + layout.offset % kAlignment];
  }

  const pqbatch_column& column() const { return column_; }

  void set(std::size_t item, const Bytes& value) {
    std::copy(value.begin(), value.end(), at(item));
  }

  Bytes get(std::size_t item) const { return {at(item), at(item) + lengths_[item]}; }

  void guard() {
    before_ = memory_;
    if (__asan_poison_memory_region != nullptr) {
      __asan_poison_memory_region(memory_.data(), memory_.size());
      for (std::size_t item = 0; item < lengths_.size(); ++item) {
        __asan_unpoison_memory_region(at(item), lengths_[item]);
      }
    }
  }

  // Lifts the guard. Returns whether nothing has changed, but for the items of an output.
  bool release(bool is_output) {
    if (__asan_unpoison_memory_region != nullptr) {
      __asan_unpoison_memory_region(memory_.data(), memory_.size());
    }
    for (std::size_t item = 0; is_output && item < lengths_.size(); ++item) {
      std::memcpy(&before_[at(item) - memory_.data()], at(item), lengths_[item]);
    }
    return memory_ == before_;
  }

 private:
  static constexpr std::size_t kAlignment = 64;
  // ASan checks only the two ends of a vector, so neither may reach over a gap.
  static constexpr std::size_t kGuard = 128;

  std::uint8_t* at(std::size_t item) const { return column_.data + item * column_.stride; }

  std::vector<std::size_t> lengths_;
  Bytes memory_;
  Bytes before_;
  pqbatch_column column_{};
};

}  // namespace pqbatch::fuzz
