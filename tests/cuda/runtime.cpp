// The runtime API, as strict as the real one is allowed to be:
// - a stream's work is put off until the host waits for it;
// - device memory starts as garbage, ends at a guard page, and faults if the host touches it;
// - an event gives no time.
// PQBATCH_SHIM_MEMORY is the card's memory in bytes, and PQBATCH_SHIM_FAIL names a call that fails.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "tests/cuda/grid.h"

struct CUstream_st {
  std::vector<std::function<void()>> pending;
};

struct CUevent_st {
  bool reached = false;
};

namespace {

struct Allocation {
  std::size_t bytes;
  bool on_device;
  char* pages;
  std::size_t page_bytes;  // not counting the guard
};

struct Card {
  std::recursive_mutex mutex;
  std::map<const char*, Allocation> allocations;
  CUstream_st default_stream;
  bool is_in_call = false;  // from a call's first event until another state makes its streams
};

Card& card() {
  static Card only;
  return only;
}

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

bool told_to_fail(const char* call) {
  const char* const name = std::getenv("PQBATCH_SHIM_FAIL");
  return name != nullptr && std::strcmp(name, call) == 0;
}

void protect_device_memory(int protection) {
  for (const auto& [start, allocation] : card().allocations) {
    if (allocation.on_device) {
      mprotect(allocation.pages, allocation.page_bytes, protection);
    }
  }
}

cudaError_t allocate(void** memory, std::size_t bytes, bool on_device) {
  const std::size_t page_bytes = (bytes + page_size() - 1) / page_size() * page_size();
  void* const mapped =
      mmap(nullptr, page_bytes + page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) {
    return cudaErrorMemoryAllocation;
  }
  char* const pages = static_cast<char*>(mapped);
  mprotect(pages, page_bytes, PROT_READ | PROT_WRITE);
  std::memset(pages, 0xCD, page_bytes);
  char* const start = pages + (page_bytes - bytes) / 16 * 16;
  const std::lock_guard lock(card().mutex);
  card().allocations[start] = {bytes, on_device, pages, page_bytes};
  protect_device_memory(PROT_NONE);
  *memory = start;
  return cudaSuccess;
}

bool is_allocated(const void* memory, std::size_t bytes, bool on_device) {
  const std::lock_guard lock(card().mutex);
  const auto* const first = static_cast<const char*>(memory);
  const auto after = card().allocations.upper_bound(first);
  if (after == card().allocations.begin()) {
    return false;
  }
  const auto& [start, allocation] = *std::prev(after);
  return allocation.on_device == on_device && first + bytes <= start + allocation.bytes;
}

cudaError_t release(void* memory, bool on_device) {
  const std::lock_guard lock(card().mutex);
  const auto found = card().allocations.find(static_cast<const char*>(memory));
  if (found == card().allocations.end() || found->second.on_device != on_device) {
    return cudaErrorInvalidValue;
  }
  munmap(found->second.pages, found->second.page_bytes + page_size());
  card().allocations.erase(found);
  return cudaSuccess;
}

CUstream_st& or_default(cudaStream_t stream) {
  return stream != nullptr ? *stream : card().default_stream;
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  const std::lock_guard lock(card().mutex);
  or_default(stream).pending.push_back(std::move(work));
  return cudaSuccess;
}

}  // namespace

const char* cudaGetErrorString(cudaError_t error) {
  constexpr const char* kTexts[] = {"no error",         "invalid argument",
                                    "out of memory",    "invalid configuration argument",
                                    "the card is busy", "device not ready"};
  return kTexts[error];
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = 13000;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

// With one multiprocessor, a batch of a few items is planned as a large one is on a card.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  *properties = {"a CPU imitating a card", 9, 0, 1};
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const char* const setting = std::getenv("PQBATCH_SHIM_MEMORY");
  *free = *total = setting != nullptr ? std::strtoull(setting, nullptr, 10) : 1U << 30U;
  const std::lock_guard lock(card().mutex);
  for (const auto& [start, allocation] : card().allocations) {
    *free -= allocation.on_device ? allocation.bytes : 0;
  }
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  const std::lock_guard lock(card().mutex);
  std::size_t free = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&free, &total);
  return bytes > free ? cudaErrorMemoryAllocation : allocate(memory, bytes, true);
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  const bool fails = card().is_in_call && told_to_fail("pinning-in-a-call");
  return fails ? cudaErrorInvalidValue : allocate(memory, bytes, false);
}

cudaError_t cudaFree(void* memory) { return release(memory, true); }
cudaError_t cudaFreeHost(void* memory) { return release(memory, false); }

cudaError_t cudaMemset(void* memory, int value, std::size_t bytes) {
  if (!is_allocated(memory, bytes, true)) {
    return cudaErrorInvalidValue;
  }
  return enqueue(nullptr, [=] { std::memset(memory, value, bytes); });
}

// The host's side must be pinned, since a real copy would otherwise not overlap anything.
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const bool to_device = kind == cudaMemcpyHostToDevice;
  if (told_to_fail(__func__) || !is_allocated(to, bytes, to_device) ||
      !is_allocated(from, bytes, !to_device)) {
    return cudaErrorInvalidValue;
  }
  return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = new CUstream_st;
  card().is_in_call = false;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const std::lock_guard lock(card().mutex);
  protect_device_memory(PROT_READ | PROT_WRITE);
  for (const auto& work : or_default(stream).pending) {
    work();
  }
  or_default(stream).pending.clear();
  protect_device_memory(PROT_NONE);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  event->reached = false;
  card().is_in_call = true;
  return enqueue(stream, [event] { event->reached = true; });
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t from, cudaEvent_t to) {
  *ms = 0;
  return from->reached && to->reached ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t shim::launch(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  if (told_to_fail("cudaLaunchKernelEx") || config.gridDim.x == 0 || config.gridDim.x > INT32_MAX ||
      config.blockDim.x == 0 || config.blockDim.x > kMostThreads) {
    return cudaErrorInvalidConfiguration;
  }
  return enqueue(config.stream, [config, thread] {
    gridDim = config.gridDim;
    blockDim = config.blockDim;
    run_grid(thread);
  });
}
