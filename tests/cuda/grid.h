// Runs the threads of a kernel: fibers.cpp does it fast, and threads.cpp for ThreadSanitizer.
#pragma once

#include <cuda_runtime.h>

namespace shim {

constexpr unsigned kWarp = 32;
constexpr unsigned kMostThreads = 1024;

// Calls `thread` for each thread of gridDim and blockDim, one block after another.
void run_grid(const std::function<void()>& thread);

// Barriers, called from `thread`.
void wait_for_block();
void wait_for_warp();

// Ends the process, for what a card would do wrong without saying so.
[[noreturn]] void fail(const char* what);

}  // namespace shim
