// The schedule of the hashes, on two lanes whose permutations are counted.
#include "batching/arithmetic/backends.h"
#include "schemes/mlkem/hashes.h"
#include "tests/native/batching/support.h"

namespace pqbatch {
namespace {

struct Counted : Portable {};
std::size_t permutations = 0;

}  // namespace

template <>
void keccak::permute<Counted, 2>(State<2>& state) {
  ++permutations;
  permute_plainly<Portable>(state);
}

namespace mlkem {
namespace {

using test::Bytes;

struct TwoLanes {
  using Isa = Counted;
  template <class Stream>
  using Rejection = ScalarRejection<Isa, Stream>;
  static constexpr std::size_t kLanes = 2;
  static constexpr std::size_t kNarrowLanes = 2;
};

Bytes counting_bytes(std::size_t size) {
  Bytes bytes(size);
  for (std::size_t i = 0; i < size; ++i) {
    bytes[i] = static_cast<std::uint8_t>(i * i / 251 + i / 4096);
  }
  return bytes;
}

Bytes plain_hash(SpongeMode mode, const Bytes& in, std::size_t length) {
  Bytes out(length);
  Sponge<Portable, 1> sponge(mode);
  sponge.absorb({in.data()}, in.size());
  sponge.finish();
  sponge.squeeze({out.data()}, length);
  return out;
}

// Compares an entry with Algorithm 7, and returns the blocks that it takes.
std::size_t check_entry(const Poly<Counted>& entry, const std::uint8_t* rho, std::uint8_t i,
                        std::uint8_t j) {
  Bytes seed(kSeedBytes + 2, j);
  std::copy_n(rho, kSeedBytes, seed.begin());
  seed.back() = i;
  const Bytes stream = plain_hash(kShake128, seed, 5 * kShake128.rate);
  std::size_t read = 0;
  for (std::size_t kept = 0; kept < kDegree; ++read) {
    const int d = load<std::uint16_t>(&stream[read * 3 / 2]) >> (read % 2 * 4) & 0xFFF;
    if (d < kQ) {
      EXPECT_EQ(entry.vectors[kept / 8][kept % 8], d);
      ++kept;
    }
  }
  return (read + kBlockCandidates - 1) / kBlockCandidates;
}

TEST(Hashes, EntriesInStepTakeTheBlocksOfTheLongest) {
  constexpr std::size_t kMatrices = 200;
  constexpr std::uint8_t kRank = 3;
  const Bytes seeds = counting_bytes(kMatrices * kSeedBytes);
  Hashes<TwoLanes> hashes;
  hashes.start_matrices(kRank, {seeds.data(), kSeedBytes}, kMatrices, false);
  permutations = 0;
  std::vector<std::size_t> blocks;
  for (std::size_t matrix = 0; matrix < kMatrices; ++matrix) {
    for (std::uint8_t i = 0; i < kRank; ++i) {
      const auto row = hashes.row(matrix, i);
      for (std::uint8_t j = 0; j < kRank; ++j) {
        blocks.push_back(check_entry(*row.entries[j], &seeds[matrix * kSeedBytes], i, j));
      }
    }
  }
  std::size_t steps = 0;
  for (std::size_t n = 0; n < blocks.size(); n += 2) {
    steps += std::max(blocks[n], blocks[n + 1]);
  }
  ASSERT_GE(steps, blocks.size() / 2 * kMostBlocks + 10) << "some entries need a fourth block";
  EXPECT_EQ(permutations, steps);
}

TEST(Hashes, TheMatrixIsSampledBesideALongHash) {
  const Bytes ek = counting_bytes(kMlKem768.ek_bytes());
  Bytes digest(kSeedBytes);
  Hashes<TwoLanes> hashes;
  permutations = 0;
  hashes.start_matrices(3, {ek.data(), 0}, 1, false);
  hashes.h(1, {ek.data(), 0}, ek.size(), {digest.data(), 0});
  hashes.finish();
  const auto row = hashes.row(0, 0);
  EXPECT_EQ(permutations, 9U);
  EXPECT_EQ(digest, plain_hash(kSha3_256, ek, kSeedBytes));
  EXPECT_EQ(check_entry(*row.entries[2], ek.data(), 0, 2), 3U);
}

struct TwoLanesOrOne : TwoLanes {
  static constexpr std::size_t kNarrowLanes = 1;
};

template <class Backend>
void hash_keys_in_parts() {
  const Bytes ek = counting_bytes(kMlKem768.ek_bytes());
  Hashes<Backend> hashes;
  for (int key = 0; key < 2; ++key) {
    Bytes digest(kSeedBytes);
    permutations = 0;
    hashes.start_matrices(3, {ek.data(), 0}, 1, false);
    std::size_t blocks = 9;
    for (std::uint8_t i = 0; i < 3; ++i) {
      const auto row = hashes.row(0, i);
      for (std::uint8_t j = 0; j < 3; ++j) {
        blocks += check_entry(*row.entries[j], ek.data(), i, j);
      }
      hashes.h_so_far(ek.data(), i < 2 ? (i + 1) * kPolyBytes : ek.size(),
                      i < 2 ? nullptr : digest.data());
    }
    hashes.finish();
    EXPECT_EQ(digest, plain_hash(kSha3_256, ek, kSeedBytes));
    EXPECT_LT(permutations, (blocks - 9 + 1) / 2 + 9) << "which is H after the whole matrix";
  }
}

TEST(Hashes, AKeyIsHashedInPartsBesideTheRowsThatComeAfterThem) {
  hash_keys_in_parts<TwoLanes>();
  hash_keys_in_parts<TwoLanesOrOne>();
}

// Lengths that end just before, at and just after the end of a block are among these.
TEST(Hashes, MessagesOfUnlikeLengthsShareTheLanes) {
  constexpr std::size_t kMessages = 40;
  const Bytes bytes = counting_bytes(kSeedBytes + 8 * kMessages);
  std::uint8_t digests[kMessages][kSeedBytes];
  Hashes<TwoLanes> hashes;
  for (std::size_t n = 0; n < kMessages; ++n) {
    const std::size_t words = n * 17 % kMessages;
    hashes.h(1, {bytes.data(), 0}, kSeedBytes + 8 * words, {digests[words], 0});
  }
  hashes.finish();
  for (std::size_t words = 0; words < kMessages; ++words) {
    const Bytes message(bytes.data(), bytes.data() + kSeedBytes + 8 * words);
    EXPECT_EQ(Bytes(digests[words], digests[words] + kSeedBytes),
              plain_hash(kSha3_256, message, kSeedBytes));
  }
}

TEST(Hashes, AFullGroupIsHashedInStepToTheSameDigests) {
  const Bytes bytes = counting_bytes(512);
  Hashes<TwoLanes> hashes;
  for (std::size_t length = kSeedBytes; length < 400; length += 8) {
    std::uint8_t digests[2][kSeedBytes];
    hashes.h(2, {bytes.data(), 99}, length, rows_of(digests));
    hashes.finish();
    for (std::size_t i = 0; i < 2; ++i) {
      const Bytes message(&bytes[99 * i], &bytes[99 * i] + length);
      EXPECT_EQ(Bytes(digests[i], digests[i] + kSeedBytes),
                plain_hash(kSha3_256, message, kSeedBytes));
    }
  }
}

}  // namespace
}  // namespace mlkem
}  // namespace pqbatch
