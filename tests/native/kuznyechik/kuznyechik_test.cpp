// The generator's expected bytes are those of tests/models/kuznyechik.py, and so of gostcrypto.
#include <numeric>
#include <string>

#include "tests/native/batching/kernel_test.h"
#include "tests/native/kuznyechik/subjects.h"

namespace pqbatch::test {
namespace {

Bytes from_hex(const std::string& text) {
  Bytes bytes;
  for (std::size_t i = 0; i < text.size(); i += 2) {
    bytes.push_back(std::stoi(text.substr(i, 2), nullptr, 16));
  }
  return bytes;
}

kuznyechik::Generator seeded_with_0_to_47() {
  Bytes seed(kuznyechik::kSeedBytes);
  std::iota(seed.begin(), seed.end(), 0);
  kuznyechik::Generator generator;
  kuznyechik::instantiate(generator, seed.data());
  return generator;
}

class Kuznyechik : public KernelTest<KuznyechikSubject> {
 protected:
  Bytes draw(kuznyechik::Generator& generator, std::size_t length) const {
    const Fenced out((Bytes(length)));
    subject().generate(generator, out.data(), length);
    return out.bytes();
  }
};

// GOST R 34.13-2015, A.1.1. Its first block is the example of RFC 7801, section 5.5.
TEST_P(Kuznyechik, EncryptsTheStandardsExample) {
  const Bytes key = from_hex("8899aabbccddeeff0011223344556677fedcba98765432100123456789abcdef");
  const Fenced blocks(
      from_hex("1122334455667700ffeeddccbbaa998800112233445566778899aabbcceeff0a"
               "112233445566778899aabbcceeff0a002233445566778899aabbcceeff0a0011"));
  subject().encrypt(key.data(), blocks.data(), 4);
  EXPECT_EQ(blocks.bytes(),
            from_hex("7f679d90bebc24305a468d42b9d4edcdb429912c6e0032f9285452d76718d08b"
                     "f0ca33549d247ceef3f5a5313bd4b157d0b09ccde830b9eb3a02c4c5aa8ada98"));
}

TEST_P(Kuznyechik, SeedingIsAnUpdateOfTheZeroState) {
  kuznyechik::Generator updated{};
  draw(updated, 0);
  const kuznyechik::Generator seeded = seeded_with_0_to_47();
  for (std::size_t i = 0; i < kuznyechik::kSeedBytes; ++i) {
    EXPECT_EQ(updated.state[i] ^ i, seeded.state[i]) << "byte " << i;
  }
}

// The lengths end at every byte of a block and in every lane, over several passes.
TEST_P(Kuznyechik, SuccessiveRequestsGiveTheKnownStream) {
  kuznyechik::Generator generator = seeded_with_0_to_47();
  std::uint64_t fnv1a = 0xcbf29ce484222325;
  for (std::size_t length = 0; length < 1100; length += 13) {
    for (const std::uint8_t byte : draw(generator, length)) {
      fnv1a = (fnv1a ^ byte) * 0x100000001b3;
    }
  }
  EXPECT_EQ(fnv1a, 0x502dc480928629ecU);
}

TEST_P(Kuznyechik, TheCounterCarriesAndWraps) {
  const auto draw_from = [this](const std::string& counter) {
    kuznyechik::Generator generator{};
    const Bytes bytes = from_hex(counter);
    std::copy(bytes.begin(), bytes.end(), generator.state + kuznyechik::kKeyBytes);
    return draw(generator, 32);
  };
  EXPECT_EQ(draw_from("0000000000000000fffffffffffffffe"),
            from_hex("a822f9ed6f4c182ed9df0c63b6417c825092f0e7f28944d1a88786f1c2f1cd75"));
  EXPECT_EQ(draw_from("fffffffffffffffffffffffffffffffe"),
            from_hex("273845034ca3e2ae666a0d604596ebc298cc6b54dbcf7bd2f0800c1fab0677ef"));
}

INSTANTIATE_TEST_SUITE_P(, Kuznyechik, all_cases<KuznyechikSubject>(),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace pqbatch::test
