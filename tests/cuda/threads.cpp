// A real thread for each thread of a block, ordered by nothing but the kernel's barriers.
#include <pthread.h>

#include <deque>
#include <thread>
#include <vector>

#include "tests/cuda/grid.h"

namespace shim {
namespace {

// Two, used in turn. With one, ThreadSanitizer would order a thread that is slow to leave it after
// one that has already come back to it, and miss their race.
class Barrier {
 public:
  explicit Barrier(unsigned threads) {
    for (pthread_barrier_t& barrier : pair_) {
      pthread_barrier_init(&barrier, nullptr, threads);
    }
  }
  Barrier(const Barrier&) = delete;
  Barrier& operator=(const Barrier&) = delete;
  ~Barrier() {
    for (pthread_barrier_t& barrier : pair_) {
      pthread_barrier_destroy(&barrier);
    }
  }

  void wait() { pthread_barrier_wait(&pair_[waits_[threadIdx.x]++ % 2]); }

 private:
  pthread_barrier_t pair_[2];
  unsigned waits_[kMostThreads] = {};
};

std::deque<Barrier>* barriers;  // the block's, then each warp's

}  // namespace

void wait_for_block() { barriers->front().wait(); }
void wait_for_warp() { (*barriers)[1 + threadIdx.x / kWarp].wait(); }

void run_grid(const std::function<void()>& thread) {
  std::deque<Barrier> all;
  all.emplace_back(blockDim.x);
  for (unsigned warp = 0; warp < blockDim.x / kWarp; ++warp) {
    all.emplace_back(kWarp);
  }
  barriers = &all;
  std::vector<std::thread> threads;
  threads.reserve(blockDim.x);
  for (unsigned index = 0; index < blockDim.x; ++index) {
    threads.emplace_back([&thread, index] {
      threadIdx.x = index;
      for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) {
        thread();
        wait_for_block();  // the next block takes over the shared memory
      }
    });
  }
  for (std::thread& each : threads) {
    each.join();
  }
  barriers = nullptr;
}

}  // namespace shim
