// Every form of limbs at the edge of its bounds, and its kernels against RFC 7748.
#include "tests/native/batching/kernel_test.h"
#include "tests/native/x25519/subjects.h"

namespace pqbatch::x25519 {
namespace {

using test::Bytes;

// Arithmetic modulo p by doubling and adding, which has no limbs to overflow.
Number sum(Number a, const Number& b) {
  a.add(b);
  if (!(a < P25519::kValue)) {
    a.subtract(P25519::kValue);
  }
  return a;
}

Number difference(const Number& a, const Number& b) {
  Number negative = P25519::kValue;
  negative.subtract(b);
  return sum(a, negative);
}

Number product(const Number& a, const Number& b) {
  Number result{};
  for (std::size_t bit = 256; bit-- > 0;) {
    result = sum(sum(result, result), b.bits(bit, 1) != 0 ? a : Number{});
  }
  return result;
}

Bytes bytes_of(const Number& n) {
  Bytes bytes(kBytes);
  store(bytes.data(), n);
  return bytes;
}

// The RFC's strings are little-endian.
Bytes from_rfc(const char* digits) {
  Bytes bytes = bytes_of(Number::from_hex(digits));
  std::reverse(bytes.begin(), bytes.end());
  return bytes;
}

class X25519 : public test::KernelTest<Parts> {
 protected:
  Number value_of(const Word* limbs) const {
    Number value{};
    for (std::size_t i = 0; i < subject().limbs; ++i) {
      Number weight{};
      weight.put((255 * i + subject().limbs - 1) / subject().limbs, 1);
      value = sum(value, product(weight, {{limbs[i]}}));
    }
    return value;
  }

  Bytes agree(const Bytes& sk, const Bytes& peers) const {
    Bytes ss(sk.size());
    subject().kernels.agree(sk.size() / kBytes, {sk.data(), kBytes}, {peers.data(), kBytes},
                            {ss.data(), kBytes});
    return ss;
  }
};

TEST_P(X25519, TheLargestLimbsGiveRightProductsWithinTheBounds) {
  const std::size_t count = subject().limbs;
  for (unsigned trial = 0; trial < 100; ++trial) {
    Word in[4][10];
    Number values[4];
    for (std::size_t n = 0; n < 4; ++n) {
      for (std::size_t i = 0; i < count; ++i) {
        const bool is_largest = trial < 16 ? (trial >> n & 1U) != 0 : random_in(0, 1) == 1;
        in[n][i] = is_largest ? subject().largest[i % 2] : 0;
      }
      values[n] = value_of(in[n]);
    }
    const Number left = difference(values[0], values[1]);
    const Number expected[] = {product(left, sum(values[2], values[3])),
                               product(left, difference(values[2], values[3])), product(left, left),
                               product(left, {{kA24}})};
    Word out[4 * 10];
    subject().products(in[0], in[1], in[2], in[3], out);
    for (std::size_t n = 0; n < 4; ++n) {
      EXPECT_EQ(bytes_of(value_of(out + n * count)), bytes_of(expected[n]));
      for (std::size_t i = 0; i < count; ++i) {
        EXPECT_LE(out[n * count + i], subject().largest[i % 2]);
      }
      EXPECT_EQ(bytes_of(subject().number(in[n])), bytes_of(values[n]));
    }
  }
}

TEST_P(X25519, NumbersAroundPAreWrittenBelowIt) {
  const std::size_t count = subject().limbs;
  for (Word less = 0; less < 40; ++less) {
    Word limbs[10];  // of 2^255 - 1 - less
    for (std::size_t i = 0; i < count; ++i) {
      limbs[i] = (count == 5 ? kLow51 : ((Word{1} << 26) - 1) >> i % 2) - (i == 0 ? less : 0);
    }
    EXPECT_EQ(bytes_of(subject().number(limbs)), bytes_of(difference({{18}}, {{less}})));
  }
}

// Alone, an item takes the ladder across lanes; beside others, a lane of its own.
TEST_P(X25519, TheRfcsVectorComesOutInEveryPlaceBesideAPointOfSmallOrder) {
  const Bytes k = from_rfc("4b66e9d4d1b4673c5ad22691957d6af5c11b6421e0ea01d42ca4169e7918ba0d");
  const Bytes u = from_rfc("e5210f12786811d3f4b7959d0538ae2c31dbe7106fc03c3efc4cd549c715a493");
  const Bytes out = from_rfc("95cbde9476e8907d7aade45cb4b873f88b595a68799fa152e6f8f7647aac7957");
  for (std::size_t place = 0; place < 10; ++place) {
    Bytes sk = random_bytes(place * kBytes);
    Bytes peers(sk.size());
    Bytes expected(sk.size());
    sk.insert(sk.end(), k.begin(), k.end());
    peers.insert(peers.end(), u.begin(), u.end());
    expected.insert(expected.end(), out.begin(), out.end());
    EXPECT_EQ(agree(sk, peers), expected) << place;
  }
}

TEST_P(X25519, TheTableAndTheLadderGiveTheSamePublicKeys) {
  constexpr std::size_t kCount = 17;
  Bytes sk = random_bytes(kCount * kBytes);
  std::fill_n(sk.begin(), kBytes, 0);
  std::fill_n(sk.begin() + kBytes, kBytes, 0xFF);
  Bytes nines(sk.size());
  for (std::size_t i = 0; i < kCount; ++i) {
    nines[i * kBytes] = 9;
  }
  Bytes pk(sk.size());
  subject().kernels.public_keys(kCount, {sk.data(), kBytes}, {pk.data(), kBytes});
  EXPECT_EQ(pk, agree(sk, nines));
}

INSTANTIATE_TEST_SUITE_P(, X25519, test::all_cases<Parts>(), testing::PrintToStringParamName());

}  // namespace
}  // namespace pqbatch::x25519
