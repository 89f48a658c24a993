// Loops whose index is a constant of the language, so that it can name a register or a template.
#pragma once

#include <utility>

#include "batching/base/inline.h"

namespace pqbatch {

template <class Step, int... I>
PQBATCH_INLINE void for_each(Step step, std::integer_sequence<int, I...> /*indices*/) {
  (step(std::integral_constant<int, I>{}), ...);
}

// Calls step(constant) for 0 to Count - 1.
template <int Count, class Step>
PQBATCH_INLINE void for_each(Step step) {
  for_each(step, std::make_integer_sequence<int, Count>{});
}

// The head of such a step.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it names a parameter
#define PQBATCH_STEP(index) [&](auto index) __attribute__((always_inline))

}  // namespace pqbatch
