#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <memory>
#include <new>

namespace pqbatch::runner {

// Memory that ends where inaccessible pages begin, so that running past it faults at once.
class FencedBuffer {
 public:
  explicit FencedBuffer(std::size_t size)
      : size_(size), mapping_(nullptr, Unmap{whole_pages(size) + 2 * kFence}) {
    void* start =
        mmap(nullptr, mapping_.get_deleter().length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
      throw std::bad_alloc();
    }
    mapping_.reset(static_cast<std::uint8_t*>(start));
    protect(PROT_READ | PROT_WRITE);
  }

  [[nodiscard]] std::uint8_t* data() const {
    return mapping_.get() + kFence + whole_pages(size_) - size_;
  }
  [[nodiscard]] std::size_t size() const { return size_; }
  void make_read_only() const { protect(PROT_READ); }

 private:
  static constexpr std::size_t kFence = 1 << 20;  // a multiple of every page size

  struct Unmap {
    std::size_t length;
    void operator()(std::uint8_t* start) const { munmap(start, length); }
  };

  static std::size_t whole_pages(std::size_t size) {
    const auto page = static_cast<std::size_t>(getpagesize());
    return (size + page - 1) / page * page;
  }
  void protect(int access) const {
    // qemu 7.2 refuses a length of 0.
    if (size_ > 0 && mprotect(mapping_.get() + kFence, whole_pages(size_), access) != 0) {
      throw std::bad_alloc();
    }
  }

  std::size_t size_;
  std::unique_ptr<std::uint8_t, Unmap> mapping_;
};

}  // namespace pqbatch::runner
