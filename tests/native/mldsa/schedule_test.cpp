// The schedule of `avx512-x8` on any processor: eight lanes, whose steps are counted. The test
// prints the table of schemes/mldsa/README.md.
#include <cstdio>

#include "schemes/mldsa/dsa.h"
#include "tests/native/batching/support.h"

namespace pqbatch {
namespace {

struct Counted : Portable {};
std::size_t steps = 0;

}  // namespace

template <>
void keccak::permute<Counted, 8>(State<8>& state) {
  ++steps;
  for (std::size_t lane = 0; lane < 8; ++lane) {
    State<1> one;
    for (std::size_t w = 0; w < kWords; ++w) {
      one.words[w] = state.words[w][lane];
    }
    permute<Portable>(one);
    for (std::size_t w = 0; w < kWords; ++w) {
      state.words[w][lane] = one.words[w];
    }
  }
}

namespace mldsa {
namespace {

using Bytes = test::Bytes;

struct EightLanes {
  using Isa = Counted;
  using Codec = ScalarCodec<Isa>;
  template <class Stream>
  using Rejection = ScalarRejection<Isa, Stream>;
  static constexpr std::size_t kLanes = 8;
  static constexpr std::size_t kNarrowLanes = 8;
};

constexpr Params kP = kMlDsa65;
constexpr std::size_t kItems = 64;

// Items of ML-DSA-65 with messages of 32 bytes. Each operation returns its steps for one item.
class Work {
 public:
  Work(const Kernels& kernels, std::size_t batch) : kernels_(kernels), batch_(batch) {}

  double keygen() {
    return in_batches([&](std::size_t first, Random random, Messages /*messages*/) {
      kernels_.keygen(kP, {batch_, random, OutRows{pk.data(), kP.pk_bytes()}.from(first),
                           OutRows{sk.data(), kP.sk_bytes()}.from(first)});
    });
  }

  double sign(bool shares_key, bool refills) {
    return in_batches([&](std::size_t first, Random random, Messages messages) {
      kernels_.sign(
          kP,
          {batch_, true, random, InRows{sk.data(), shares_key ? 0 : kP.sk_bytes()}.from(first),
           messages, OutRows{sig.data(), kP.sig_bytes()}.from(first), &status_[first]},
          refills);
    });
  }

  double verify(bool shares_key) {
    return in_batches([&](std::size_t first, Random /*random*/, Messages messages) {
      kernels_.verify(
          kP, {batch_, InRows{pk.data(), shares_key ? 0 : kP.pk_bytes()}.from(first), messages,
               InRows{sig.data(), kP.sig_bytes()}.from(first), nullptr, &status_[first]});
    });
  }

  Bytes pk = Bytes(kItems * kP.pk_bytes());
  Bytes sk = Bytes(kItems * kP.sk_bytes());
  Bytes sig = Bytes(kItems * kP.sig_bytes());

 private:
  template <class Call>
  double in_batches(const Call& call) {
    const auto draw = [](void* first, std::size_t item, std::uint8_t* out, std::size_t length) {
      std::memset(out, static_cast<int>(*static_cast<std::size_t*>(first) + item), length);
    };
    const auto read = [](const void* /*source*/, std::size_t /*item*/) {
      static constexpr std::uint8_t kZeros[32] = {};
      return Message{Interface::kPure, {kZeros, sizeof kZeros}, {}, {}};
    };
    steps = 0;
    for (std::size_t first = 0; first < kItems; first += batch_) {
      call(first, Random{draw, &first}, Messages{read, nullptr});
    }
    EXPECT_EQ(status_, std::vector<std::int32_t>(kItems, kAccepted));
    return static_cast<double>(steps) / kItems;
  }

  Kernels kernels_;
  std::size_t batch_;
  std::vector<std::int32_t> status_ = std::vector<std::int32_t>(kItems);
};

TEST(Schedule, EightLanesGiveTheBytesOfOneAndStayFull) {
  Work plain(Dsa<PortableBackend, 1>::kernels(), 1);
  Work alone(Dsa<EightLanes, 8>::kernels(), 1);
  Work batched(Dsa<EightLanes, 8>::kernels(), 16);
  const auto row = [&](const char* name, const auto& operation) {
    operation(plain);
    const double steps_alone = operation(alone);
    const double steps_batched = operation(batched);
    for (const Work* work : {&alone, &batched}) {
      EXPECT_TRUE(work->pk == plain.pk && work->sk == plain.sk && work->sig == plain.sig) << name;
    }
    std::printf("%-24s %5.1f alone, %5.1f in batches of 16\n", name, steps_alone, steps_batched);
    return std::pair(steps_alone, steps_batched);
  };

  // An eighth of the floors in primitives.toml is the least that there can be.
  EXPECT_LT(row("keygen", [](Work& w) { return w.keygen(); }).second, 1.02 * 188 / 8);
  const auto idle = row("sign refill=0", [](Work& w) { return w.sign(false, false); });
  const auto refilled = row("sign", [](Work& w) { return w.sign(false, true); });
  EXPECT_LT(refilled.first, 0.7 * idle.first);
  EXPECT_LT(refilled.second, 0.85 * idle.second);
  EXPECT_LT(row("verify", [](Work& w) { return w.verify(false); }).second, 1.02 * 174 / 8);
  row("sign-samekey refill=0", [](Work& w) { return w.sign(true, false); });
  row("sign-samekey", [](Work& w) { return w.sign(true, true); });
  EXPECT_LT(row("verify-samekey", [](Work& w) { return w.verify(true); }).second, 3);
}

// They are the whole memory of a call, whatever its batch, but for the small frames below them.
TEST(Schedule, EachOperationNeedsUnderHalfAMegabyte) {
  EXPECT_LT(std::max({sizeof(KeyGenerator<EightLanes>), sizeof(Signer<EightLanes>),
                      sizeof(Verifier<EightLanes>)}),
            500'000U);
}

}  // namespace
}  // namespace mldsa
}  // namespace pqbatch
