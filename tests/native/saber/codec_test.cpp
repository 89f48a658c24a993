#include "tests/native/batching/kernel_test.h"
#include "tests/native/saber/subjects.h"

namespace pqbatch::saber {
namespace {

using Coeffs = std::vector<std::int16_t>;

using test::Bytes;
using test::Fenced;
using CodecTest = test::KernelTest<Policies>;

// The definition, bit by bit. The top bit of a field counts negatively.
Coeffs fields_of(const Bytes& bytes, unsigned width) {
  Coeffs coeffs(kDegree);
  for (std::size_t i = 0; i < kDegree; ++i) {
    const auto bit = [&](std::size_t place) {
      const std::size_t n = i * width + place;
      return static_cast<int>(unsigned{bytes[n / 8]} >> n % 8 & 1U);
    };
    int value = -bit(width - 1);
    for (unsigned place = width - 1; place-- > 0;) {
      value = 2 * value + bit(place);
    }
    coeffs[i] = static_cast<std::int16_t>(value);
  }
  return coeffs;
}

TEST_P(CodecTest, UnpacksCentredFields) {
  for (const auto& codec : subject().codecs) {
    for (int trial = 0; trial < 50; ++trial) {
      const Fenced bytes(random_bytes(packed_bytes(codec.width)));
      Coeffs coeffs(kDegree);
      codec.unpack(bytes.data(), coeffs.data());
      ASSERT_EQ(coeffs, fields_of(bytes.bytes(), codec.width)) << "width " << codec.width;
    }
  }
}

TEST_P(CodecTest, PacksTheLowBitsOfAnyCoefficients) {
  for (const auto& codec : subject().codecs) {
    for (int trial = 0; trial < 50; ++trial) {
      const Bytes expected = random_bytes(packed_bytes(codec.width));
      Coeffs coeffs = fields_of(expected, codec.width);
      for (std::int16_t& coeff : coeffs) {
        coeff = static_cast<std::int16_t>(coeff + random_in(0, 0xFFFF) * (1U << codec.width));
      }
      const Fenced bytes(random_bytes(expected.size()));
      codec.pack(coeffs.data(), bytes.data());
      ASSERT_EQ(bytes.bytes(), expected) << "width " << codec.width;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, CodecTest, test::all_cases<Policies>(),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace pqbatch::saber
