// Values that honest keys and signatures hardly ever reach, against FIPS 204 in plain integers.
#include <array>

#include "tests/native/batching/kernel_test.h"
#include "tests/native/mldsa/subjects.h"

namespace pqbatch::mldsa {
namespace {

using test::Bytes;
using test::Fenced;
using Numbers = std::array<std::int32_t, kDegree>;

int mod_q(std::int64_t a) { return static_cast<int>((a % kQ + kQ) % kQ); }

// mod+-, of a number that is not negative.
int centred(int r, int modulus) { return (r + (modulus - 1) / 2) % modulus - (modulus - 1) / 2; }

// Algorithm 36.
std::pair<int, int> high_and_low(int r, int gamma2) {
  r = mod_q(r);
  const int r0 = centred(r, 2 * gamma2);
  return r - r0 == kQ - 1 ? std::pair(0, r0 - 1) : std::pair((r - r0) / (2 * gamma2), r0);
}

int field_of(const std::uint8_t* bytes, std::size_t index, unsigned width) {
  int value = 0;
  for (std::size_t bit = 0; bit < width; ++bit) {
    value |= (bytes[(index * width + bit) / 8] >> (index * width + bit) % 8 & 1) << bit;
  }
  return value;
}

// The polynomial's value at the i-th root, which is coefficient i of its NTT.
std::int64_t value_at_root(const std::int32_t* poly, unsigned i) {
  std::int64_t root = 1753;
  for (unsigned bit = 0, square = mod_q(root * root); bit < 8; ++bit) {
    root = (i >> (7 - bit) & 1U) != 0 ? mod_q(root * square) : root;
    square = mod_q(std::int64_t{square} * square);
  }
  std::int64_t value = 0;
  for (std::size_t n = kDegree; n-- > 0;) {
    value = mod_q(value * root + poly[n]);
  }
  return value;
}

class Arithmetic : public test::KernelTest<Parts> {
 protected:
  void expect_near_z_q(const Numbers& poly) const {
    EXPECT_GE(*std::min_element(poly.begin(), poly.end()), -subject().excess);
    EXPECT_LE(*std::max_element(poly.begin(), poly.end()), kQ + subject().excess);
  }
};

TEST_P(Arithmetic, TheLongestProductOfTheLargestNumbersIsRight) {
  constexpr std::size_t kTerms = kMaxL + 1;
  for (int trial = 0; trial < 4; ++trial) {
    std::vector<std::int32_t> row(kTerms * kDegree, kQ - 1);
    std::vector<std::int32_t> vector(row.size());
    std::generate(vector.begin(), vector.end(),
                  [&] { return (trial < 2 ? trial : random_in(0, 1)) != 0 ? kQ : -kQ + 1; });
    for (std::size_t n = 0; trial == 3 && n < row.size(); ++n) {
      row[n] = random_in(0, kQ - 1);
    }
    Numbers product;
    subject().multiply(kTerms, row.data(), vector.data(), product.data());
    expect_near_z_q(product);
    for (unsigned i = 0; i < kDegree; ++i) {
      std::int64_t sum = 0;
      for (std::size_t j = 0; j < kTerms; ++j) {
        sum += row[j * kDegree + i] * value_at_root(&vector[j * kDegree], i);
      }
      ASSERT_EQ(value_at_root(product.data(), i), mod_q(sum)) << i;
    }
  }
}

// Signs that follow one bit of the index add up in a difference, and equal signs in the sums.
TEST_P(Arithmetic, TheInverseDoesNotOverflowAtItsBound) {
  for (unsigned bit = 1; bit <= kDegree; bit *= 2) {
    Numbers given;
    for (unsigned i = 0; i < kDegree; ++i) {
      given[i] =
          static_cast<std::int32_t>((i & bit) != 0 ? -subject().sum_bound : subject().sum_bound);
    }
    Numbers poly = given;
    subject().backward(poly.data());
    expect_near_z_q(poly);
    for (unsigned i = 0; i < kDegree; i += 5) {
      ASSERT_EQ(value_at_root(poly.data(), i), mod_q(given[i] * (std::int64_t{1} << 32)));
    }
  }
}

// The quotient never falls as r grows, so it is right everywhere if it is right where it steps.
TEST_P(Arithmetic, DecomposeIsRightAboutEveryEdge) {
  for (const Params& p : {kMlDsa44, kMlDsa65}) {
    const int gamma2 = static_cast<int>(p.gamma2());
    for (int edge = -kQ + 1; edge < 2 * kQ; edge += gamma2) {
      Numbers given;
      for (int i = 0; i < static_cast<int>(kDegree); ++i) {
        given[i] = std::clamp(edge + i - 128, -kQ, 2 * kQ - 1);
      }
      Numbers low = given;
      std::uint16_t high[kDegree];
      subject().decompose(p, low.data(), high);
      for (std::size_t i = 0; i < kDegree; ++i) {
        ASSERT_EQ(std::pair(int{high[i]}, low[i]), high_and_low(given[i], gamma2)) << given[i];
      }
    }
  }
}

TEST_P(Arithmetic, AHintIsWhereTheHighBitsChange) {
  for (const Params& p : {kMlDsa44, kMlDsa65}) {
    const int gamma2 = static_cast<int>(p.gamma2());
    const int highs[] = {0, 1, static_cast<int>(p.intervals.parts) - 1};
    Numbers low;
    Numbers w1;
    for (std::size_t i = 0; i < kDegree; ++i) {
      low[i] = (i % 2 == 0 ? gamma2 : -gamma2) + static_cast<int>(i % 5) - 2;
      w1[i] = highs[i % 3];
    }
    std::uint64_t bits[kDegree / 64];
    unsigned count = subject().make_hints(p, low.data(), w1.data(), bits);
    for (std::size_t i = 0; i < kDegree; ++i) {
      const bool changes = high_and_low(w1[i] * 2 * gamma2 + low[i], gamma2).first != w1[i];
      ASSERT_EQ((bits[i / 64] >> i % 64 & 1U) != 0, changes) << w1[i] << " " << low[i];
      count -= changes ? 1 : 0;
    }
    EXPECT_EQ(count, 0U);
  }
}

TEST_P(Arithmetic, Power2RoundIsRightAboutItsEdges) {
  for (const int edge : {-kQ + 128, 0, 1 << 12, 1 << 13, kQ - (1 << 12), kQ, 2 * kQ - 128}) {
    Numbers t;
    for (int i = 0; i < static_cast<int>(kDegree); ++i) {
      t[i] = edge + i - 128;
    }
    const Fenced t1{Bytes(packed_bytes(kT1Bits))};
    const Fenced t0{Bytes(packed_bytes(kD))};
    subject().pack_t(t.data(), t1.data(), t0.data());
    for (std::size_t i = 0; i < kDegree; ++i) {
      const int low = centred(mod_q(t[i]), 1 << kD);
      ASSERT_EQ(field_of(t1.data(), i, kT1Bits), (mod_q(t[i]) - low) >> kD) << t[i];
      ASSERT_EQ(field_of(t0.data(), i, kD), (1 << 12) - low) << t[i];
    }
  }
}

TEST_P(Arithmetic, UnpackingReadsItsOwnBytesAlone) {
  for (const Params& p : {kMlDsa44, kMlDsa65}) {
    const Fenced bytes(random_bytes(p.z_bytes()));
    Numbers z;
    subject().unpack_z(p, bytes.data(), z.data());
    for (std::size_t i = 0; i < kDegree; ++i) {
      ASSERT_EQ(z[i], static_cast<int>(p.gamma1()) - field_of(bytes.data(), i, p.z_bits));
    }
  }
}

TEST_P(Arithmetic, TheNormSeesEveryCoefficientOnBothSides) {
  constexpr int kBound = 1000;
  for (std::size_t i = 0; i < kDegree; ++i) {
    for (const int value : {-kBound, 1 - kBound, kBound - 1, kBound}) {
      Numbers poly{};
      poly[i] = value;
      ASSERT_EQ(subject().reaches(poly.data(), kBound), std::abs(value) == kBound) << i;
    }
  }
}

// A run of candidates that are dropped starts at every place. The longest need a sixth block.
TEST_P(Arithmetic, TheSamplerDropsQAndKeepsWhatIsBelow) {
  constexpr std::size_t kBlock = 168;
  for (std::size_t first = 0; first < kDegree; ++first) {
    Bytes stream = random_bytes(6 * kBlock);
    const std::size_t end = first + 1 + first % 41;
    for (std::size_t n = first; n <= end; ++n) {
      const std::uint32_t candidate = (n == end ? kQ - 1 : kQ) | n % 2 << kCoeffBits;
      std::memcpy(&stream[3 * n], &candidate, 3);
    }
    Numbers entry{};
    const Fenced usual({stream.begin(), stream.end() - kBlock});
    std::size_t kept = subject().sample(usual.data(), 5 * kBlock, 0, entry.data());
    kept = subject().sample(&stream[5 * kBlock], kBlock, kept, entry.data());
    ASSERT_EQ(kept, kDegree);
    for (std::size_t n = 0, i = 0; i < kDegree; ++n) {
      if (const int candidate = field_of(&stream[3 * n], 0, kCoeffBits); candidate < kQ) {
        ASSERT_EQ(entry[i++], candidate) << first;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Arithmetic, test::all_cases<Parts>(), testing::PrintToStringParamName());

}  // namespace
}  // namespace pqbatch::mldsa
