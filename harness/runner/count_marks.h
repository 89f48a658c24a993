// How the runner tells qemu_counter.cpp where a counted stretch lies: by a system call that has one
// of these as its first argument, and the descriptor to write the count to as its second.
#pragma once

#include <cstdint>

inline constexpr std::uint64_t kCountStart = 0x7071'6261'7463'6830;  // "pqbatch0": no address
inline constexpr std::uint64_t kCountFinish = kCountStart + 1;
