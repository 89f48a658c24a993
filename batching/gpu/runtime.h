// The CUDA runtime with every call checked, and owners for what it hands out. Host code.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace pqbatch::gpu {

constexpr unsigned kWarp = 32;

// There is no driver, no suitable card, or no room on it. Other failures are runtime_errors.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws unless `status` is success.
void check(cudaError_t status, const char* call);

struct Card {
  std::string description;  // with the driver's version
  unsigned multiprocessors;
};

// The first card that CUDA_VISIBLE_DEVICES leaves.
const Card& card();

// These cannot throw, so they write a failure to standard error.
struct Release {
  void operator()(cudaStream_t stream) const;  // waits for its work first
  void operator()(cudaEvent_t event) const;
};

using Stream = std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Release>;
using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Release>;

Stream make_stream();
Event make_event();

// Memory aligned for any type. It may hold keys, so it is zeroed before it is given back.
class Buffer {
 public:
  enum class Place { kDevice, kPinnedHost };

  explicit Buffer(Place place) : place_(place) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { release(); }

  // Growing loses the contents, so no stream may be using them.
  void reserve(std::size_t bytes);
  std::uint8_t* data() const { return static_cast<std::uint8_t*>(data_); }

 private:
  void release();

  Place place_;
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace pqbatch::gpu
