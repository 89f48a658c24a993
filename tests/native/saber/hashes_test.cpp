// The pooled hashes against those in lockstep, in every shape that an instruction set gives them.
#include "schemes/saber/hashes.h"

#include <numeric>

#include "batching/isa/portable.h"
#include "tests/native/batching/support.h"

namespace pqbatch::saber {
namespace {

// All outputs of an encapsulation's hashes, with a byte between those of two items.
template <class P, class Hashes>
test::Bytes outputs(std::size_t count) {
  constexpr std::size_t kNoise = P::kMatrixBytes;
  constexpr std::size_t kDigests = kNoise + P::kNoiseBytes;
  constexpr std::size_t kStride = kDigests + 4 * kSeedBytes + 1;
  test::Bytes messages(P::kCtBytes + count);
  std::iota(messages.begin(), messages.end(), 0);
  test::Bytes all(count * kStride);
  const InRows in{messages.data(), 1};
  const OutRows out{all.data(), kStride};

  Hashes hashes(count);
  hashes.start_matrix(in, out, P::kMatrixBytes);
  hashes.h(in, P::kPkBytes, out + kDigests);
  hashes.g(in, out + kDigests + kSeedBytes);
  hashes.expand(out + kDigests, out + kNoise, P::kNoiseBytes);
  hashes.finish_matrix();
  hashes.h(in, P::kCtBytes, out + kDigests + 3 * kSeedBytes);
  return all;
}

template <class P, std::size_t Lanes>
void check() {
  for (std::size_t count = 1; count <= Lanes; ++count) {
    EXPECT_EQ((outputs<P, PooledHashes<Portable, Lanes>>(count)),
              (outputs<P, LockstepHashes<Portable, 4>>(count)))
        << "rank " << P::kRank << ", " << count << " items in " << Lanes << " lanes";
  }
}

template <class... P>
void check_all() {
  ((check<P, 1>(), check<P, 2>(), check<P, 4>()), ...);
}

TEST(PooledHashes, AgreeWithThoseInLockstep) { check_all<LightSaber, Saber, FireSaber>(); }

}  // namespace
}  // namespace pqbatch::saber
