#include "batching/arithmetic/inversion.h"

#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "tests/native/sidh/counting_field.h"

namespace pqbatch {
namespace {

constexpr int kP = 10007;  // 3 mod 4

struct SmallField {
  using Element = int;
  static int zero() { return 0; }
  static int one() { return 1; }
  static void multiply(int& r, int a, int b) { r = a * b % kP; }
  static void square(int& r, int a) { r = a * a % kP; }
  static void add(int& r, int a, int b) { r = (a + b) % kP; }
  static void subtract(int& r, int a, int b) { r = (a - b + kP) % kP; }
  static void negate(int& r, int a) { r = (kP - a) % kP; }
  static LaneMask zero_lanes(int a) { return a == 0 ? 1 : 0; }
  static void replace(int& r, LaneMask lanes, int a) { r = lanes != 0 ? a : r; }
};

using Value = Complex<int>;
using Values = std::vector<Value>;

void invert_by_search(int& r, int x) {
  int inverse = kP - 1;
  while (inverse > 0 && inverse * x % kP != 1) {
    --inverse;
  }
  r = inverse;
}

class Inversion : public testing::TestWithParam<std::string> {
 protected:
  static OperationCounts run(std::size_t n, const Value* in, Value* out) {
    QuadraticField<CountingField<SmallField>> fp2;
    const auto invert = fp2.base.counted(invert_by_search);
    Values scratch(2 * n);
    std::vector<int> norms(2 * n);
    if (GetParam() == "single") {
      inversion::single(fp2, n, in, out, invert);
    } else if (GetParam() == "quadratic") {
      inversion::quadratic(fp2, n, in, out, scratch.data(), invert);
    } else if (GetParam() == "montgomery") {
      inversion::montgomery(fp2, n, in, out, scratch.data(), invert);
    } else {
      inversion::pb_inv(fp2, n, in, out, norms.data(), invert);
    }
    return fp2.base.counts;
  }

  // Bit k of `zeros` makes value k zero.
  static Values values(std::size_t n, unsigned zeros) {
    Values result(n);
    for (std::size_t k = 0; k < n; ++k) {
      const int seed = static_cast<int>(k) + 1;
      result[k] = k < 32 && (zeros >> k & 1) != 0 ? Value{} : Value{seed % 3 * 911, seed * 37 % kP};
    }
    return result;
  }

  static void expect_inverses(const Values& in, const Values& out) {
    for (std::size_t k = 0; k < in.size(); ++k) {
      const auto [a, b] = in[k];
      const auto [c, d] = out[k];
      const bool zero = a == 0 && b == 0;
      EXPECT_EQ(zero ? c : (a * c + (kP - b) * d) % kP, zero ? 0 : 1) << "item " << k;
      EXPECT_EQ(zero ? d : (a * d + b * c) % kP, 0) << "item " << k;
    }
  }
};

using Counts = std::array<std::size_t, 5>;

Counts listed(const OperationCounts& c) {
  return {c.products, c.squares, c.sums, c.negations, c.inversions};
}

// So many products and inversions in Fp2.
Counts in_fp2(std::size_t products, std::size_t inversions) {
  return {3 * products + 2 * inversions, 2 * inversions, 5 * products + inversions, inversions,
          inversions};
}

TEST_P(Inversion, CostsExactlyItsFormula) {
  for (const std::size_t n : {1, 2, 3, 8, 248}) {
    const Counts expected = GetParam() == "single"       ? in_fp2(0, n)
                            : GetParam() == "quadratic"  ? in_fp2(n * n - 1, 1)
                            : GetParam() == "montgomery" ? in_fp2(3 * (n - 1), 1)
                                                         : Counts{5 * n - 3, 2 * n, n, n, 1};
    for (const unsigned zeros : {0U, 5U}) {
      Values x = values(n, zeros);
      EXPECT_EQ(listed(run(n, x.data(), x.data())), expected) << "n = " << n;
    }
  }
}

TEST_P(Inversion, TakesZerosAnywhereToZeroInPlaceOrApart) {
  constexpr std::size_t kSize = 5;
  for (unsigned zeros = 0; zeros < 1U << kSize; ++zeros) {
    const Values original = values(kSize, zeros);
    Values in = original;
    Values out(kSize, {7, 7});
    run(kSize, in.data(), out.data());
    expect_inverses(original, out);
    run(kSize, in.data(), in.data());  // right only if the first call left `in` alone
    expect_inverses(original, in);
  }
}

TEST_P(Inversion, DoesNothingWithNothing) { EXPECT_EQ(listed(run(0, nullptr, nullptr)), Counts{}); }

INSTANTIATE_TEST_SUITE_P(Methods, Inversion,
                         testing::Values("single", "quadratic", "montgomery", "pb_inv"));

}  // namespace
}  // namespace pqbatch
