#include "batching/base/constant_time.h"

#include <gtest/gtest.h>

#include <array>

namespace pqbatch {
namespace {

constexpr std::size_t kBytes = 72;
using String = std::array<std::uint8_t, kBytes>;

TEST(ConstantTime, ComparisonSeesEveryBit) {
  const String a{1, 2, 3};
  EXPECT_EQ(mask_if_different<kBytes>(a.data(), a.data()), 0U);
  for (std::size_t bit = 0; bit < 8 * kBytes; ++bit) {
    String b = a;
    b[bit / 8] ^= 1U << bit % 8;
    EXPECT_EQ(mask_if_different<kBytes>(a.data(), b.data()), UINT64_MAX) << "bit " << bit;
  }
}

TEST(ConstantTime, SelectionCopiesOneWholeString) {
  String a;
  String b;
  a.fill(0x3C);
  b.fill(0x5A);
  String out{};
  select<kBytes>(UINT64_MAX, a.data(), b.data(), out.data());
  EXPECT_EQ(out, a);
  select<kBytes>(0, a.data(), b.data(), out.data());
  EXPECT_EQ(out, b);
}

}  // namespace
}  // namespace pqbatch
