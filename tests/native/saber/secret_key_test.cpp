// A secret key whose s is out of range, which the specification leaves open.
#include "schemes/saber/kernels.h"
#include "tests/native/batching/kernel_test.h"

namespace pqbatch::saber {
namespace {

using test::Bytes;

class SecretKeyTest : public test::KernelTest<Implementation> {
 protected:
  // Whether decapsulation still recovers the secret once these bits of s are set at random.
  template <class P>
  bool survives_noise_in_bits(int first, int last) {
    const Kernels& kernels = subject().kernels<P>();
    const Random random = {draw, this};
    Bytes pk(P::kPkBytes);
    Bytes sk(P::kSkBytes);
    Bytes ct(P::kCtBytes);
    Bytes sent(kSeedBytes);
    Bytes received(kSeedBytes);
    kernels.keygen(1, random, {pk.data(), 0}, {sk.data(), 0});
    kernels.encaps(1, random, {pk.data(), 0}, {ct.data(), 0}, {sent.data(), 0});
    for (std::size_t i = 0; i < P::kRank * kDegree; ++i) {
      for (std::size_t bit = i * kLogQ + first; bit <= i * kLogQ + last; ++bit) {
        sk[bit / 8] ^= random_in(0, 1) * (1U << bit % 8);
      }
    }
    kernels.decaps(1, {sk.data(), 0}, {ct.data(), 0}, {received.data(), 0});
    return received == sent;
  }

  template <class P>
  void check() {
    EXPECT_TRUE(survives_noise_in_bits<P>(4, kLogQ - 1)) << "rank " << P::kRank;
    EXPECT_FALSE(survives_noise_in_bits<P>(3, 3)) << "rank " << P::kRank;
  }

 private:
  static void draw(void* self, std::size_t /*item*/, std::uint8_t* out, std::size_t length) {
    std::copy_n(static_cast<SecretKeyTest*>(self)->random_bytes(length).begin(), length, out);
  }
};

TEST_P(SecretKeyTest, OnlyFourBitsOfEachCoefficientCount) {
  check<LightSaber>();
  check<Saber>();
  check<FireSaber>();
}

INSTANTIATE_TEST_SUITE_P(, SecretKeyTest, test::all_cases<Implementation>(),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace pqbatch::saber
