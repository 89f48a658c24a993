// The callbacks of a plug-in that only describes code which was not built; see cmake/Unbuilt.cmake.
// The harness calls none of them.
#pragma once

#include <pqbatch/plugin.h>

namespace pqbatch::plugin::unbuilt {

inline int create(const pqbatch_setup* /*setup*/, void** /*state*/) { return PQBATCH_UNAVAILABLE; }
inline void destroy(void* /*state*/) {}
inline int run(void* /*state*/, pqbatch_call* /*call*/) { return PQBATCH_ERROR; }

}  // namespace pqbatch::plugin::unbuilt
