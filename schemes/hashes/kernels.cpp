// Compiled once for each instruction set.
#include "schemes/hashes/kernels.h"

#include PQBATCH_ISA_HEADER

#include "batching/keccak/keccak.h"
#include "batching/sha2/sha2.h"
#include "schemes/common/plugin.h"

namespace pqbatch::hashes {
namespace {

template <class Isa, class Sha, std::size_t Lanes>
struct Sha2Steps {
  using Scalar = typename Sha::Scalar;
  using Word = Vector<Scalar, Lanes>;
  static constexpr std::size_t kLanes = Lanes;
  static constexpr std::size_t kInputWords = sha2::kBlockWords;
  static constexpr std::size_t kOutputWords = sha2::kStateWords;

  static Scalar in_byte_order(Scalar word) { return swap_bytes(word); }

  static void iterate(const Word* in, Word* out) {
    constexpr std::size_t kHalf = sha2::kStateWords;
    Word state[kHalf];
    Word block[2 * kHalf];
    sha2::initialize<Sha>(state);
    std::memcpy(block, in, sizeof block);
    for (int step = 0; step < kIterations; ++step) {
      sha2::Compressor<Isa, Sha>::compress(state, block);
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < kHalf; ++i) {
        block[i] = block[kHalf + i];
        block[kHalf + i] = state[i];
      }
    }
    std::memcpy(out, state, sizeof state);
  }
};

template <class Isa, std::size_t Lanes>
struct KeccakSteps {
  using Scalar = std::uint64_t;
  using Word = Vector<Scalar, Lanes>;
  static constexpr std::size_t kLanes = Lanes;
  static constexpr std::size_t kInputWords = keccak::kWords;
  static constexpr std::size_t kOutputWords = keccak::kWords;

  static Scalar in_byte_order(Scalar word) { return word; }

  static void iterate(const Word* in, Word* out) {
    keccak::State<Lanes> state;
    std::memcpy(state.words, in, sizeof state);
    for (int step = 0; step < kIterations; ++step) {
      if constexpr (keccak::kHasOwnCode<Isa> || keccak::kLivesInMemory<Isa, Lanes>) {
        keccak::permute<Isa>(state);
      } else {
        Word scratch[keccak::kWords];
        keccak::rounds<Isa>(state.words, scratch, 0, keccak::kRounds);
      }
    }
    std::memcpy(out, state.words, sizeof state);
  }
};

// Gives each item a lane, a vector at a time.
template <class Steps>
int run(const pqbatch_call& call) {
  using Scalar = typename Steps::Scalar;
  constexpr std::size_t kLanes = Steps::kLanes;
  for (std::size_t first = 0; first < call.count; first += kLanes) {
    const auto states = spread<kLanes>(plugin::input(call, 0).from(first), call.count - first);
    const auto results = spread<kLanes>(plugin::output(call, 0).from(first), call.count - first);
    typename Steps::Word in[Steps::kInputWords];
    typename Steps::Word out[Steps::kOutputWords];
    Scalar lanes[kLanes];
    for (std::size_t i = 0; i < Steps::kInputWords; ++i) {
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        lanes[lane] = Steps::in_byte_order(load<Scalar>(states.lane[lane] + i * sizeof(Scalar)));
      }
      in[i] = load<typename Steps::Word>(lanes);
    }
    Steps::iterate(in, out);
    for (std::size_t i = 0; i < Steps::kOutputWords; ++i) {
      store(lanes, out[i]);
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        store(results.lane[lane] + i * sizeof(Scalar), Steps::in_byte_order(lanes[lane]));
      }
    }
  }
  return plugin::all_ok(call);
}

}  // namespace

template <class Isa>
int Kernels<Isa>::sha256(void* /*state*/, pqbatch_call* call) {
  return run<Sha2Steps<Isa, sha2::Sha256, target::kLanes32>>(*call);
}

#if !PQBATCH_ISA_SHA256_ONLY
template <class Isa>
int Kernels<Isa>::sha512(void* /*state*/, pqbatch_call* call) {
  return run<Sha2Steps<Isa, sha2::Sha512, target::kLanes64>>(*call);
}

template <class Isa>
int Kernels<Isa>::keccak(void* /*state*/, pqbatch_call* call) {
  return run<KeccakSteps<Isa, target::kKeccakLanes>>(*call);
}
#endif

template struct Kernels<target::Isa>;

}  // namespace pqbatch::hashes
