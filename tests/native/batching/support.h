// What tests of kernels share.
#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <random>
#include <vector>

namespace pqbatch::test {

using Bytes = std::vector<std::uint8_t>;

// A copy of some bytes that ends at an unmapped page, so that an overrun crashes.
class Fenced {
 public:
  explicit Fenced(const Bytes& bytes)
      : size_(bytes.size()), usable_((size_ / page() + 1) * page()) {
    void* const map =
        mmap(nullptr, usable_ + page(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (map == MAP_FAILED || mprotect(map, usable_, PROT_READ | PROT_WRITE) != 0) {
      throw std::bad_alloc();
    }
    map_ = static_cast<std::uint8_t*>(map);
    std::copy(bytes.begin(), bytes.end(), data());
  }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(map_, usable_ + page()); }

  std::uint8_t* data() const { return map_ + usable_ - size_; }
  Bytes bytes() const { return {data(), data() + size_}; }

 private:
  static std::size_t page() { return sysconf(_SC_PAGESIZE); }

  std::size_t size_;
  std::size_t usable_;
  std::uint8_t* map_ = nullptr;
};

}  // namespace pqbatch::test
