// What tests of kernels share. Kernels are compiled apart with their own flags and reached through
// tables of functions, so that no wide instruction runs before the CPU has been asked.
#pragma once

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

#include <algorithm>
#include <cstdint>
#include <new>
#include <ostream>
#include <random>
#include <vector>

namespace pqbatch::test {

using Bytes = std::vector<std::uint8_t>;

enum class Needs { kNothing, kShaNi, kAvx2, kAvx512, kSha2, kSha3, kSha512 };

inline bool cpu_has(Needs needs) {
#ifdef __x86_64__
  if (needs == Needs::kShaNi) {
    unsigned r[4] = {};  // older compilers have no name for this feature
    return __get_cpuid_count(7, 0, &r[0], &r[1], &r[2], &r[3]) != 0 &&
           (r[1] & unsigned{bit_SHA}) != 0;
  }
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2");
  const bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
  return needs == Needs::kNothing || (avx2 && (needs == Needs::kAvx2 || avx512));
#elif defined(__aarch64__)
  const auto has = [](unsigned long all) { return (getauxval(AT_HWCAP) & all) == all; };
  return needs == Needs::kNothing || (needs == Needs::kSha2 && has(HWCAP_SHA2)) ||
         (needs == Needs::kSha3 && has(HWCAP_SHA3)) ||
         (needs == Needs::kSha512 && has(HWCAP_SHA2 | HWCAP_SHA3 | HWCAP_SHA512));
#else
  return needs == Needs::kNothing;
#endif
}

template <class Subject>
struct Case {
  const char* name;
  Needs needs;
  const Subject* subject;

  friend std::ostream& operator<<(std::ostream& out, const Case& c) { return out << c.name; }
};

// Runs once for each case, with the same random numbers, if the CPU allows.
template <class Subject>
class KernelTest : public testing::TestWithParam<Case<Subject>> {
 protected:
  void SetUp() override {
    if (!cpu_has(this->GetParam().needs)) {
      GTEST_SKIP() << "this CPU lacks the instructions";
    }
  }

  const Subject& subject() const { return *this->GetParam().subject; }

  int random_in(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }

  Bytes random_bytes(std::size_t size) {
    Bytes bytes(size);
    std::generate(bytes.begin(), bytes.end(), [this] { return random_in(0, 255); });
    return bytes;
  }

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): failures must repeat
};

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
