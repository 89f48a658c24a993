#include <cstdio>
#include <string>

#include "tests/native/batching/kernel_test.h"
#include "tests/native/sha2/subjects.h"

namespace pqbatch::test {
namespace {

constexpr std::size_t kLongest = 400;  // more than three blocks of SHA-512

// From Python's hashlib, with h = sha256 or sha512:
//   h(b"".join(h(bytes(i % 251 for i in range(n))).digest() for n in range(401))).hexdigest()
constexpr const char* kAllSha256 =
    "e262ac5ec9565f750657dbe05ab5339c87dd532a58d935a7f9cc7e8a53ee6168";
constexpr const char* kAllSha512 =
    "f7242a36773e070e977d963639a452edda1d2a28df4c5b03c0c5fadd6bfdf1b7"
    "60737204c069b2645c5438e960aeed2e247f1d429f3fde29880b2f58754abf57";

Bytes hash(HashFunction function, std::size_t digest_bytes, const Bytes& message,
           std::size_t piece) {
  const Fenced in(message);
  const Fenced out((Bytes(digest_bytes)));
  function(in.data(), message.size(), piece, out.data());
  return out.bytes();
}

std::string hash_of_all_lengths(HashFunction function, std::size_t digest_bytes,
                                std::size_t piece) {
  Bytes message;
  Bytes digests;
  for (std::size_t length = 0; length <= kLongest; ++length) {
    const Bytes digest = hash(function, digest_bytes, message, piece);
    digests.insert(digests.end(), digest.begin(), digest.end());
    message.push_back(length % 251);
  }
  std::string text;
  for (const std::uint8_t byte : hash(function, digest_bytes, digests, piece)) {
    char digits[3];
    std::snprintf(digits, sizeof digits, "%02x", byte);
    text += digits;
  }
  return text;
}

using Sha2 = KernelTest<Sha2Subject>;

TEST_P(Sha2, EveryLengthInPiecesOfAnySizeGivesTheKnownDigests) {
  for (const std::size_t piece : {1, 7, 63, 64, 65, 127, 128, 129, 1000}) {
    EXPECT_EQ(hash_of_all_lengths(subject().sha256, 32, piece), kAllSha256) << "piece " << piece;
    EXPECT_EQ(hash_of_all_lengths(subject().sha512, 64, piece), kAllSha512) << "piece " << piece;
  }
}

INSTANTIATE_TEST_SUITE_P(, Sha2, all_cases<Sha2Subject>(), testing::PrintToStringParamName());

}  // namespace
}  // namespace pqbatch::test
