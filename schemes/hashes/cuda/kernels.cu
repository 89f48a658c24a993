#include "batching/gpu/hashes.h"
#include "schemes/hashes/cuda/kernels.h"

namespace pqbatch::hashes::cuda {
namespace {

template <class Sha>
struct IterateSha2 {
  using Word = typename Sha::Scalar;
  const Word* states;
  Word* results;

  PQBATCH_DEVICE void operator()(std::size_t item) const {
    constexpr std::size_t kHalf = sha2::kStateWords;
    Word state[kHalf];
    Word block[2 * kHalf];
    sha2::initialize<Sha>(state);
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < 2 * kHalf; ++i) {
      block[i] = gpu::swap_bytes(states[item * 2 * kHalf + i]);
    }
    PQBATCH_NO_UNROLL
    for (int step = 0; step < kIterations; ++step) {
      sha2::compress<Sha>(state, block);
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < kHalf; ++i) {
        block[i] = block[kHalf + i];
        block[kHalf + i] = state[i];
      }
    }
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kHalf; ++i) {
      results[item * kHalf + i] = gpu::swap_bytes(state[i]);
    }
  }
};

struct IterateKeccak {
  using Word = std::uint64_t;
  struct State {
    Word words[keccak::kWords];
  };
  const Word* states;
  Word* results;

  PQBATCH_DEVICE void operator()(std::size_t item) const {
    State state = reinterpret_cast<const State*>(states)[item];
    PQBATCH_NO_UNROLL
    for (int step = 0; step < kIterations; ++step) {
      gpu::ThreadCore::keccak(state.words);
    }
    reinterpret_cast<State*>(results)[item] = state;
  }
};

template <class Task>
void launch(gpu::Shape request, const gpu::Chunk& chunk) {
  using Word = typename Task::Word;
  gpu::for_each(
      request, chunk.stream, chunk.count,
      Task{reinterpret_cast<const Word*>(chunk.input), reinterpret_cast<Word*>(chunk.output)});
}

}  // namespace

void launch_sha256(gpu::Shape request, const gpu::Chunk& chunk) {
  launch<IterateSha2<sha2::Sha256>>(request, chunk);
}

void launch_sha512(gpu::Shape request, const gpu::Chunk& chunk) {
  launch<IterateSha2<sha2::Sha512>>(request, chunk);
}

void launch_keccak(gpu::Shape request, const gpu::Chunk& chunk) {
  launch<IterateKeccak>(request, chunk);
}

}  // namespace pqbatch::hashes::cuda
