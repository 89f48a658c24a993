// Each part against its definition in FIPS 203, on every input or on the largest.
#include "tests/native/batching/kernel_test.h"
#include "tests/native/mlkem/subjects.h"

namespace pqbatch::mlkem {
namespace {

using Coeffs = std::vector<std::int16_t>;
using PartsTest = test::KernelTest<Parts>;

int mod_q(std::int64_t x) { return static_cast<int>((x % kQ + kQ) % kQ); }

// Calls judge(x, function of x) for x from `low` up to `end`.
template <class Judge>
void for_all(Parts::InPlace function, int low, int end, const Judge& judge) {
  constexpr int kCount = kDegree;
  for (; low < end && !testing::Test::HasFailure(); low += kCount) {
    Coeffs poly(kDegree);
    for (int i = 0; i < kCount; ++i) {
      poly[i] = static_cast<std::int16_t>(low + i);
    }
    function(poly.data());
    for (int i = 0; i < kCount && low + i < end; ++i) {
      judge(low + i, poly[i]);
    }
  }
}

// The residues modulo each x^2 - gamma, by Horner's rule.
Coeffs residues(const std::int16_t* poly) {
  Coeffs out(kDegree);
  int gamma = kZeta;
  for (std::size_t n = 0; n < kDegree / 2; ++n, gamma = mod_q(gamma * kZeta * kZeta)) {
    for (std::size_t half = 0; half < 2; ++half) {
      int sum = 0;
      for (std::size_t j = kDegree / 2; j-- > 0;) {
        sum = mod_q(sum * gamma + poly[2 * j + half]);
      }
      out[2 * bit_reversed(n, kLayers) + half] = static_cast<std::int16_t>(sum);
    }
  }
  return out;
}

TEST_P(PartsTest, ReducesAndCompressesEverySixteenBitNumber) {
  for_all(subject().canonical, INT16_MIN, INT16_MAX + 1,
          [](int x, int got) { ASSERT_EQ(got, mod_q(x)) << x; });
  for (const auto& width : subject().widths) {
    for_all(width.compress, INT16_MIN, INT16_MAX + 1, [steps = 1 << width.d](int x, int got) {
      ASSERT_EQ(got & (steps - 1), (2 * steps * mod_q(x) + kQ) / (2 * kQ) % steps) << x;
    });
  }
}

TEST_P(PartsTest, DecompressesEveryCentredNumber) {
  for (const auto& width : subject().widths) {
    const int steps = 1 << width.d;
    for_all(width.decompress, -steps / 2, steps / 2, [&](int y, int got) {
      ASSERT_EQ(mod_q(got), (2 * kQ * (y & (steps - 1)) + steps) / (2 * steps)) << y;
      ASSERT_LE(std::abs(got), (kQ + 1) / 2);
    });
  }
}

TEST_P(PartsTest, MultipliesAsSchoolbookDoes) {
  constexpr int kMost = (kQ + 1) / 2;
  for (int trial = 0; trial < 12; ++trial) {
    const std::size_t k = 2 + trial % 3;
    Coeffs row, vector;
    std::vector<std::int64_t> expected(kDegree);
    for (std::size_t j = 0; j < k; ++j) {
      Coeffs a(kDegree), b(kDegree);
      for (std::size_t i = 0; i < kDegree; ++i) {
        const int extreme = trial < 3 || random_in(0, 1) == 0 ? kMost : -kMost;
        a[i] = static_cast<std::int16_t>(random_in(0, kQ - 1));
        b[i] = static_cast<std::int16_t>(trial < 9 ? extreme : random_in(-kMost, kMost));
      }
      for (std::size_t m = 0; m < kDegree; ++m) {
        for (std::size_t n = 0; n < kDegree; ++n) {
          expected[(m + n) % kDegree] += (m + n < kDegree ? 1 : -1) * a[m] * b[n];
        }
      }
      for (const std::int16_t r : residues(a.data())) {
        row.push_back(static_cast<std::int16_t>(r + kQ < 1 << kCoeffBits ? r + kQ : r));
      }
      vector.insert(vector.end(), b.begin(), b.end());
    }
    Coeffs got(k * kDegree);
    subject().multiply(k, row.data(), vector.data(), got.data());
    for (std::size_t i = 0; i < got.size(); ++i) {
      ASSERT_EQ(mod_q(got[i]), mod_q(expected[i % kDegree]))
          << "trial " << trial << ", coefficient " << i;
    }
  }
}

// Signs that change with one bit of the place give the largest sums in the layers before that
// bit's.
TEST_P(PartsTest, TransformsTheLargestProductsBack) {
  for (unsigned bit = 1; bit <= 8; ++bit) {
    Coeffs given(kDegree);
    for (std::size_t i = 0; i < kDegree; ++i) {
      given[i] =
          static_cast<std::int16_t>(((i >> bit ^ i) % 2 == 0 ? 1 : -1) * subject().product_bound);
    }
    Coeffs poly = given;
    subject().backward(poly.data());
    const Coeffs again = residues(poly.data());
    for (std::size_t i = 0; i < kDegree; ++i) {
      ASSERT_EQ(again[i], mod_q(128 * given[i])) << "bit " << bit;
      ASSERT_LE(std::abs(poly[i]), subject().backward_bound);
    }
  }
}

TEST_P(PartsTest, KeepsTheCandidatesBelowQInEveryPattern) {
  for (unsigned pattern = 0; pattern < 256; ++pattern) {
    const std::size_t blocks = 1 + pattern % kMostBlocks;
    const std::size_t candidates = blocks * kBlockCandidates;
    test::Bytes bytes(candidates * kCoeffBits / 8 + 32);
    Coeffs expected;
    for (std::size_t i = 0; i < candidates; ++i) {
      const bool kept = ((pattern + i / 8 * (pattern % 2)) >> i % 8 & 1U) != 0;
      const int distance = random_in(0, 1) * random_in(0, kept ? kQ - 1 : 4095 - kQ);
      const int value = kept ? kQ - 1 - distance : kQ + distance;
      bytes[i * 3 / 2] |= value << (i % 2 * 4);
      bytes[i * 3 / 2 + 1] |= value >> (8 - i % 2 * 4);
      if (kept) {
        expected.push_back(static_cast<std::int16_t>(value));
      }
    }
    const test::Fenced in(bytes);
    const test::Fenced out(test::Bytes(2 * (expected.size() + kRejectionSlack)));
    ASSERT_EQ(subject().keep_below_q(in.data(), blocks, out.data()), expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
      ASSERT_EQ(load<std::int16_t>(out.data() + 2 * i), expected[i]) << "pattern " << pattern;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, PartsTest, test::all_cases<Parts>(), testing::PrintToStringParamName());

}  // namespace
}  // namespace pqbatch::mlkem
