#include "tests/native/batching/kernel_test.h"
#include "tests/native/saber/subjects.h"

namespace pqbatch::saber {
namespace {

using Coeffs = std::vector<std::int16_t>;

constexpr int kQ = 1U << kLogQ;

// Coefficient k of row i of the product, over the integers.
int schoolbook(const Coeffs& matrix, const Coeffs& vector, std::size_t i, std::size_t k) {
  int sum = 0;
  for (std::size_t poly = 0; poly < vector.size(); poly += kDegree) {
    const std::int16_t* a = &matrix[i * vector.size() + poly];
    const std::int16_t* s = &vector[poly];
    for (std::size_t n = 0; n <= k; ++n) {
      sum += a[n] * s[k - n];
    }
    for (std::size_t n = k + 1; n < kDegree; ++n) {
      sum -= a[n] * s[kDegree + k - n];
    }
  }
  return sum;
}

// Calls f with the index of each coefficient.
template <class F>
Coeffs polys(std::size_t count, F f) {
  Coeffs coeffs(count * kDegree);
  for (std::size_t n = 0; n < coeffs.size(); ++n) {
    coeffs[n] = static_cast<std::int16_t>(f(n));
  }
  return coeffs;
}

testing::AssertionResult is_right(const Policies::Multiplier& multiplier, const Coeffs& matrix,
                                  const Coeffs& vector) {
  Coeffs out((multiplier.rank + 1) * kDegree);
  multiplier.multiply(matrix.data(), vector.data(), out.data());
  for (std::size_t n = 0; n < out.size(); ++n) {
    const int expected = schoolbook(matrix, vector, n / kDegree, n % kDegree);
    if ((out[n] - expected) % kQ != 0) {
      return testing::AssertionFailure()
             << "rank " << multiplier.rank << ", row " << n / kDegree << ", coefficient "
             << n % kDegree << ": " << out[n] << " is not " << expected << " modulo q";
    }
  }
  return testing::AssertionSuccess();
}

class MultiplyTest : public test::KernelTest<Policies> {
 protected:
  int random_sign() { return 2 * random_in(0, 1) - 1; }

  // For each k, gives all terms of coefficient k their largest size, and in each row one sign.
  void check_largest_sums(const Policies::Multiplier& m, int max_public, int max_secret) {
    for (std::size_t k = 0; k < kDegree; k += 5) {
      const Coeffs s = polys(m.rank, [&](std::size_t) { return max_secret * random_sign(); });
      const Coeffs a = polys((m.rank + 1) * m.rank, [&](std::size_t place) {
        const std::size_t n = place % kDegree;
        const int partner = s[place % s.size() - n + (kDegree + k - n) % kDegree];
        const int row_sign = place / s.size() % 2 == 0 ? 1 : -1;
        return (n <= k ? row_sign : -row_sign) * partner > 0 ? max_public : -max_public;
      });
      ASSERT_EQ(schoolbook(a, s, 0, k), static_cast<int>(s.size()) * max_public * max_secret);
      ASSERT_TRUE(is_right(m, a, s));
    }
  }
};

TEST_P(MultiplyTest, RandomInputs) {
  for (const auto& m : subject().multipliers) {
    for (int trial = 0; trial < 20; ++trial) {
      const auto any_public = [&](std::size_t) { return random_in(-kQ / 2, kQ / 2 - 1); };
      const auto any_secret = [&](std::size_t) { return random_in(-m.max_secret, m.max_secret); };
      const Coeffs a = polys((m.rank + 1) * m.rank, any_public);
      ASSERT_TRUE(is_right(m, a, polys(m.rank, any_secret)));
    }
  }
}

// Signs that follow one bit of the index load the butterflies of one layer to the full.
TEST_P(MultiplyTest, ExtremeCoefficientsInSquareWaves) {
  const auto wave = [](unsigned bit, int low, int high) {
    return [=](std::size_t n) { return (n % kDegree >> bit & 1U) == 0 ? low : high; };
  };
  for (const auto& m : subject().multipliers) {
    for (unsigned a_bit = 0; a_bit <= 8; ++a_bit) {
      for (unsigned s_bit = 0; s_bit <= 8; ++s_bit) {
        const int s = m.max_secret * random_sign();
        ASSERT_TRUE(is_right(m, polys((m.rank + 1) * m.rank, wave(a_bit, -kQ / 2, kQ / 2 - 1)),
                             polys(m.rank, wave(s_bit, s, -s))));
      }
    }
  }
}

TEST_P(MultiplyTest, LargestSumsOfTheMatrix) {
  for (const auto& m : subject().multipliers) {
    check_largest_sums(m, kQ / 2, m.max_secret);
  }
}

TEST_P(MultiplyTest, LargestSumsOfDecryptionWithAMalformedKey) {
  for (const auto& m : subject().multipliers) {
    check_largest_sums(m, 1U << (kLogP - 1), 8);
  }
}

INSTANTIATE_TEST_SUITE_P(, MultiplyTest, test::all_cases<Policies>(),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace pqbatch::saber
