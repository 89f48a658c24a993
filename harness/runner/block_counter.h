// Counts A64 instructions with no help from the emulator, for a qemu that takes no plug-in.
//
// From `start` on, the calling thread and those that it starts run copies of their code, made a
// block at a time by a64_rewriter.h, each of which adds its length to its thread's count. Signal
// handlers run as they are, and are not counted.
#pragma once

#include <cstdint>

namespace pqbatch::runner::block_counter {

// Once in a process, and for good. Returns false if there is no memory for the copies.
bool start();

// The count of the thread that called `start`. Reading it takes the same instructions every time.
std::uint64_t own();

// The sum for all other threads, those that have ended too.
std::uint64_t others();

// Whether the thread that called `start` still runs copies. A jump out of a signal handler ends
// that.
bool is_counting();

}  // namespace pqbatch::runner::block_counter
