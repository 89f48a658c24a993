#include <deque>
#include <string>

#include "batching/isa/portable.h"
#include "tests/native/batching/kernel_test.h"
#include "tests/native/batching/subjects.h"

namespace pqbatch::test {
namespace {

constexpr std::size_t kLongest = 350;  // more than two blocks at every rate
constexpr std::size_t kWhole = 1000000;
constexpr std::uint8_t kGuard = 0xA5;

Bytes hash_one(const SpongeSubject& sponge, SpongeMode mode, const std::uint8_t* in,
               std::size_t in_length, std::size_t out_length) {
  Bytes out(out_length);
  sponge.hash({mode, {in, 0}, in_length, {out.data(), 0}, out_length}, 1, kWhole);
  return out;
}

std::string hex(const Bytes& bytes) {
  std::string text;
  for (const std::uint8_t byte : bytes) {
    text += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  }
  return text;
}

// Distinct messages, one byte apart, and room for their outputs with a guard byte before each.
class Batch {
 public:
  Batch(SpongeMode mode, const Bytes& messages, std::size_t count, std::size_t out_length)
      : count_(count),
        in_(messages),
        out_(Bytes(count * (out_length + 1), kGuard)),
        job_{mode,
             {in_.data(), 1},
             messages.size() + 1 - count,
             {out_.data() + 1, out_length + 1},
             out_length} {}

  const HashJob& job() const { return job_; }

  // Against the one-lane portable sponge, which has known answers of its own.
  bool is_right() const {
    Bytes expected;
    for (std::size_t i = 0; i < count_; ++i) {
      const Bytes out = hash_one(SpongeFunctions<Portable, 1>::kSubject, job_.mode, job_.in[i],
                                 job_.in_length, job_.out_length);
      expected.push_back(kGuard);
      expected.insert(expected.end(), out.begin(), out.end());
    }
    return out_.bytes() == expected;
  }

 private:
  std::size_t count_;
  Fenced in_;
  Fenced out_;
  HashJob job_;
};

using SpongeTest = KernelTest<SpongeSubject>;

// The digests are from Python's hashlib:
//   sha3_256(b"".join(f(bytes(i % 251 for i in range(n))).digest(...) for n in range(350)))
TEST_P(SpongeTest, MatchesKnownDigestsAtEveryLength) {
  const struct {
    SpongeMode mode;
    std::size_t out_length;
    const char* digest;
  } known[] = {{kShake128, 400, "adaab132df87d2d32f7bafe8e1521601860cf9a16c30cf738b3cee751c28e87d"},
               {kShake256, 400, "096c885081c0b3b83a6535bf55d25213434a997dfb0869209c39aad591ce7e26"},
               {kSha3_256, 32, "0d4fe4fb392bdc32d4dca6c6c845837307e5696f290209a5b8da990093c000ef"},
               {kSha3_512, 64, "1efae052269b46053dffaf708d4aeaa67189af12857a6839a66b98627a1e911d"}};
  Bytes message(kLongest);
  for (std::size_t i = 0; i < kLongest; ++i) {
    message[i] = i % 251;
  }
  for (const auto& [mode, out_length, digest] : known) {
    Bytes all;
    for (std::size_t length = 0; length < kLongest; ++length) {
      const Bytes out = hash_one(subject(), mode, message.data(), length, out_length);
      all.insert(all.end(), out.begin(), out.end());
    }
    EXPECT_EQ(hex(hash_one(subject(), kSha3_256, all.data(), all.size(), 32)), digest);
  }
}

TEST_P(SpongeTest, KeepsLanesApartAndWithinTheirBytes) {
  for (const SpongeMode mode : {kShake128, kShake256, kSha3_512}) {
    for (std::size_t length = 0; length < kLongest; ++length) {
      for (const std::size_t count : {subject().lanes, 1 + length % subject().lanes}) {
        const Batch batch(mode, random_bytes(length + count - 1), count, kLongest - length);
        subject().hash(batch.job(), count, kWhole);
        ASSERT_TRUE(batch.is_right())
            << "rate " << mode.rate << ", " << count << " messages of " << length;
      }
    }
  }
}

TEST_P(SpongeTest, TakesPiecesOfAnySize) {
  const std::size_t count = subject().lanes;
  for (std::size_t piece = 1; piece < kLongest; ++piece) {
    const Batch batch(kShake128, random_bytes(2 * kLongest), count, 2 * kLongest);
    subject().hash(batch.job(), count, piece);
    ASSERT_TRUE(batch.is_right()) << "pieces of " << piece;
  }
}

// Jobs end at random, so the last ones are left in either half of the lanes.
TEST_P(SpongeTest, APoolKeepsUnlikeJobsApart) {
  constexpr SpongeMode kModes[] = {kShake128, kShake256, kSha3_256, kSha3_512};
  for (std::size_t trial = 0; trial < 100; ++trial) {
    std::deque<Batch> batches;
    std::vector<HashJob> jobs;
    while (jobs.size() <= trial % (2 * subject().lanes + 1)) {
      const SpongeMode mode = kModes[random_in(0, 3)];
      const Bytes message = random_bytes(8 * random_in(4, 60));
      jobs.push_back(batches.emplace_back(mode, message, 1, random_in(1, 1200)).job());
    }
    subject().hash_in_pool(jobs.data(), jobs.size());
    for (const Batch& batch : batches) {
      ASSERT_TRUE(batch.is_right()) << "trial " << trial;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, SpongeTest, all_cases<SpongeSubject>(),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace pqbatch::test
