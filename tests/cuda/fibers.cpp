// A fiber for each thread of a block. Each runs until it ends or reaches a barrier.
#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <memory>

#include "tests/cuda/grid.h"

namespace shim {
namespace {

enum class Stop { kEnd, kBlock, kWarp };

struct Fiber {
  jmp_buf resume;
  Stop stop;
  alignas(64) char stack[256 << 10];
};

// swapcontext makes a system call, so it only starts a fiber, and _longjmp does the switching.
thread_local jmp_buf scheduler;
thread_local std::unique_ptr<Fiber> fibers[kMostThreads];
const std::function<void()>* body;

void yield(Stop stop) {
  Fiber& self = *fibers[threadIdx.x];
  self.stop = stop;
  if (_setjmp(self.resume) == 0) {
    _longjmp(scheduler, 1);
  }
}

void serve() {
  while (true) {
    (*body)();
    yield(Stop::kEnd);
  }
}

void enter(std::unique_ptr<Fiber>& fiber) {
  if (fiber) {
    _longjmp(fiber->resume, 1);
  }
  fiber.reset(new Fiber);  // make_unique would touch all of the stack
  ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_sp = fiber->stack;
  context.uc_stack.ss_size = sizeof fiber->stack;
  makecontext(&context, serve, 0);
  setcontext(&context);
}

Stop advance(unsigned thread) {
  threadIdx.x = thread;
  if (_setjmp(scheduler) == 0) {
    enter(fibers[thread]);
  }
  return fibers[threadIdx.x]->stop;
}

// Takes a warp to the block's next barrier, or to its end.
Stop advance_warp(unsigned first) {
  const unsigned lanes = std::min(kWarp, blockDim.x - first);
  Stop stop = Stop::kWarp;
  while (stop == Stop::kWarp) {
    stop = advance(first);
    for (unsigned lane = 1; lane < lanes; ++lane) {
      if (advance(first + lane) != stop) {
        fail("only some threads of a warp reached a barrier or shuffle");
      }
    }
  }
  return stop;
}

}  // namespace

void wait_for_block() { yield(Stop::kBlock); }
void wait_for_warp() { yield(Stop::kWarp); }

void run_grid(const std::function<void()>& thread) {
  body = &thread;
  for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) {
    Stop stop = Stop::kBlock;
    while (stop == Stop::kBlock) {
      stop = advance_warp(0);
      for (unsigned first = kWarp; first < blockDim.x; first += kWarp) {
        if (advance_warp(first) != stop) {
          fail("only some warps of a block reached a barrier");
        }
      }
    }
  }
}

}  // namespace shim
