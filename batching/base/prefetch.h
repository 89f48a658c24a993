// Asks for memory before it is needed, for batches that no cache holds.
#pragma once

#include "batching/base/rows.h"

namespace pqbatch {

PQBATCH_INLINE void prefetch(const void* start, std::size_t bytes) {
  constexpr int kSecondLevel = 2;  // the first has too few buffers for a burst of kilobytes
  for (std::size_t offset = 0; offset < bytes; offset += 64) {
    __builtin_prefetch(static_cast<const char*>(start) + offset, 0, kSecondLevel);
  }
}

// What follows a group of items. Hashes in lanes read many rows a little at a time, which the
// hardware does not foresee, so each item's arithmetic asks for the rows of one later item.
struct NextGroup {
  std::size_t distance;   // the size of this group
  std::size_t remaining;  // the items after it; nothing beyond the batch is asked for

  // `rows` starts at this group.
  PQBATCH_INLINE void prefetch(InRows rows, std::size_t item, std::size_t bytes) const {
    if (item < remaining && rows.stride != 0) {
      pqbatch::prefetch(rows[distance + item], bytes);
    }
  }
};

}  // namespace pqbatch
