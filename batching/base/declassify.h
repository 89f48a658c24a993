// Marks bytes that come from secrets and are public all the same, before they choose a branch or an
// address. Each use says why they are public; see docs/check-your-code.md.
#pragma once

#include <cstddef>

#include "batching/base/inline.h"

namespace pqbatch {

// It is nothing, except in a build that follows secrets, which names its own function.
PQBATCH_INLINE void declassify([[maybe_unused]] const void* bytes,
                               [[maybe_unused]] std::size_t size) {
#ifdef PQBATCH_DECLASSIFY
  PQBATCH_DECLASSIFY(const_cast<void*>(bytes), size);
#endif
}

}  // namespace pqbatch
