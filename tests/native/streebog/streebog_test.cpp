#ifdef PQBATCH_HAVE_NETTLE
#include <nettle/streebog.h>
#endif

#include <string>

#include "batching/isa/portable.h"
#include "tests/native/batching/kernel_test.h"
#include "tests/native/streebog/subjects.h"

namespace pqbatch::test {
namespace {

constexpr std::size_t kMostLanes = 8;

Bytes from_hex(const std::string& hex) {
  Bytes bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2) {
    bytes.push_back(std::stoi(hex.substr(i, 2), nullptr, 16));
  }
  return bytes;
}

// Nettle's digest. Without nettle it is the portable code's, which nettle's recorded sum then
// checks.
Bytes expected_digest(const Bytes& message, std::size_t digest_bytes) {
  Bytes digest(digest_bytes);
#ifdef PQBATCH_HAVE_NETTLE
  streebog512_ctx context;
  (digest_bytes == 32 ? streebog256_init : streebog512_init)(&context);
  streebog512_update(&context, message.size(), message.data());
  (digest_bytes == 32 ? streebog256_digest : streebog512_digest)(&context, digest_bytes,
                                                                 digest.data());
#else
  hash_rows<Portable, 1>({message.data(), 0}, message.size(), {digest.data(), 0}, digest_bytes, 1);
#endif
  return digest;
}

// kMostLanes different messages of one length, one after another, and their digests.
struct Batch {
  std::size_t length, digest_bytes;
  Bytes messages, digests;
};

// Adds a batch for each size of digest. Its messages are made of the 64-bit words of next_word().
template <class NextWord>
void add_batches(std::vector<Batch>& batches, std::size_t length, NextWord next_word) {
  for (const std::size_t digest_bytes : {32, 64}) {
    Batch batch{length, digest_bytes, {}, {}};
    for (std::size_t lane = 0; lane < kMostLanes; ++lane) {
      Bytes message(length + 8);
      for (std::size_t i = 0; i < length; i += 8) {
        store<std::uint64_t>(&message[i], next_word(lane, i / 8));
      }
      message.resize(length);
      const Bytes digest = expected_digest(message, digest_bytes);
      batch.messages.insert(batch.messages.end(), message.begin(), message.end());
      batch.digests.insert(batch.digests.end(), digest.begin(), digest.end());
    }
    batches.push_back(batch);
  }
}

const std::vector<Batch>& batches_of_every_length() {
  static const std::vector<Batch> kBatches = [] {
    std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat
    const auto next_word = [&](std::size_t /*lane*/, std::size_t /*i*/) { return random(); };
    std::vector<Batch> batches;
    for (std::size_t length = 0; length <= 200; ++length) {
      add_batches(batches, length, next_word);
    }
    // Saber's public key and ciphertext, and a length whose count of bits takes three bytes.
    for (const std::size_t length : {992, 1088, 8257}) {
      add_batches(batches, length, next_word);
    }
    return batches;
  }();
  return kBatches;
}

// Messages whose blocks carry a long way when they are summed mod 2^512.
const std::vector<Batch>& batches_with_carries() {
  static const std::vector<Batch> kBatches = [] {
    constexpr std::uint64_t kOnes = UINT64_MAX;
    constexpr std::uint64_t kEdges[] = {0, 1, kOnes / 2 + 1, kOnes - 1, kOnes, kOnes, kOnes, kOnes};
    std::mt19937_64 random(2);  // NOLINT(bugprone-random-generator-seed): failures must repeat
    std::vector<Batch> batches;
    for (const std::size_t length : {64, 127, 128, 191, 192, 320}) {
      // 2^512 - 1 and 2^(64 lane), in both orders.
      for (const std::size_t ones_block : {0, 1}) {
        add_batches(batches, length, [&](std::size_t lane, std::size_t i) {
          return i / 8 % 2 == ones_block ? kOnes : std::uint64_t{i % 8 == lane};
        });
      }
      add_batches(batches, length,
                  [&](std::size_t lane, std::size_t i) { return i == 0 ? kOnes - lane : kOnes; });
      add_batches(batches, length,
                  [&](std::size_t /*lane*/, std::size_t /*i*/) { return kEdges[random() % 8]; });
    }
    return batches;
  }();
  return kBatches;
}

TEST(StreebogOracle, IsNettle) {
#ifdef PQBATCH_HAVE_NETTLE
  EXPECT_EQ(expected_digest({}, 32),
            from_hex("3f539a213e97c802cc229d474c6aa32a825a360b2a933a949fd925208d9ce1bb"));
#else
  GTEST_SKIP() << "nettle was not found (nettle-dev); only its recorded sum is compared with";
#endif
}

TEST(StreebogOracle, DigestsHaveTheSumThatNettleGave) {
  std::uint64_t sum = 0;
  for (const auto* batches : {&batches_of_every_length(), &batches_with_carries()}) {
    for (const Batch& batch : *batches) {
      for (std::size_t i = 0; i < batch.digests.size(); i += 8) {
        sum += load<std::uint64_t>(&batch.digests[i]);
      }
    }
  }
  EXPECT_EQ(sum, 0xFFC3046F42AC4EFFU);  // nettle 3.8.1
}

class Streebog : public KernelTest<StreebogSubject> {
 protected:
  // Hashes the first `count` messages. They, and the digests, end at an unmapped page.
  void check(const Batch& batch, std::size_t count) const {
    const std::uint8_t* const messages = batch.messages.data();
    const Fenced in(Bytes(messages, messages + count * batch.length));
    const Fenced out(Bytes(count * batch.digest_bytes, 0xA5));
    subject().hash({in.data(), batch.length}, batch.length, {out.data(), batch.digest_bytes},
                   batch.digest_bytes, count);
    const std::uint8_t* const digests = batch.digests.data();
    EXPECT_EQ(out.bytes(), Bytes(digests, digests + count * batch.digest_bytes))
        << count << " messages of " << batch.length << " bytes";
  }

  void check_example(const Bytes& message, const std::string& digest_hex) const {
    const Bytes digest = from_hex(digest_hex);
    check({message.size(), digest.size(), message, digest}, 1);
  }
};

// RFC 6986 section 10, which prints the bytes in the opposite order.
TEST_P(Streebog, GivesTheExamplesOfTheStandard) {
  const std::string digits = "012345678901234567890123456789012345678901234567890123456789012";
  const Bytes first(digits.begin(), digits.end());
  check_example(first,
                "1b54d01a4af5b9d5cc3d86d68d285462b19abc2475222f35c085122be4ba1ffa"
                "00ad30f8767b3a82384c6574f024c311e2a481332b08ef7f41797891c1646f48");
  check_example(first, "9d151eefd8590b89daa6ba6cb74af9275dd051026bb149a452fd84e5e57b5500");
  const Bytes second = from_hex(
      "d1e520e2e5f2f0e82c20d1f2f0e8e1eee6e820e2edf3f6e82c20e2e5fef2fa20f120ecee"
      "f0ff20f1f2f0e5ebe0ece820ede020f5f0e0e1f0fbff20efebfaeafb20c8e3eef0e5e2fb");
  check_example(second,
                "1e88e62226bfca6f9994f1f2d51569e0daf8475a3b0fe61a5300eee46d961376"
                "035fe83549ada2b8620fcd7c496ce5b33f0cb9dddc2b6460143b03dabac9fb28");
  check_example(second, "9dd2fe4e90409e5da87f53976d7405b0c0cac628fc669a741d50063c557e8f50");
}

TEST_P(Streebog, HashesEveryLength) {
  for (const Batch& batch : batches_of_every_length()) {
    check(batch, subject().lanes);
  }
}

TEST_P(Streebog, CarriesThroughTheWholeChecksum) {
  for (const Batch& batch : batches_with_carries()) {
    for (std::size_t first = 0; first < kMostLanes; first += subject().lanes) {
      const auto from_first = [&](const Bytes& all) {
        return Bytes(all.data() + all.size() / kMostLanes * first, all.data() + all.size());
      };
      check(
          {batch.length, batch.digest_bytes, from_first(batch.messages), from_first(batch.digests)},
          subject().lanes);
    }
  }
}

TEST_P(Streebog, SpareLanesRepeatAnItem) {
  for (const Batch& batch : batches_of_every_length()) {
    for (std::size_t count = 1; batch.length == 100 && count < subject().lanes; ++count) {
      check(batch, count);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Streebog, all_cases<StreebogSubject>(),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace pqbatch::test
