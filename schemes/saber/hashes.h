// Saber's hash functions on a group of items, one to a lane. A hash policy has these members.
#pragma once

#include "batching/keccak/sponge.h"
#include "schemes/saber/params.h"

namespace pqbatch::saber {

// With Overlap, the matrix is squeezed in a second set of lanes while the other hashes run.
template <class Isa, std::size_t Lanes, bool Overlap>
class Sha3Hashes {
 public:
  static constexpr std::size_t kLanes = Lanes;

  // For 1 to Lanes items.
  explicit Sha3Hashes(std::size_t count) : count_(count) {}

  std::size_t count() const { return count_; }

  void h(InRows in, std::size_t length, OutRows digest) {
    hash(kSha3_256, in, length, digest, kSeedBytes);
  }

  void g(InRows in, OutRows digest) { hash(kSha3_512, in, 2 * kSeedBytes, digest, 2 * kSeedBytes); }

  void expand(InRows seed, OutRows out, std::size_t length) {
    hash(kShake128, seed, kSeedBytes, out, length);
  }

  // As `expand`, but `out` is complete only after finish_matrix.
  void start_matrix(InRows seed, OutRows out, std::size_t length) {
    matrix_.start(spread<Lanes>(seed, count_), kSeedBytes, spread<Lanes>(out, count_), length);
  }

  void finish_matrix() { matrix_.finish(); }

 private:
  PQBATCH_NOINLINE void hash(SpongeMode mode, InRows in, std::size_t in_length, OutRows out,
                             std::size_t out_length) {
    Sponge<Isa, Lanes> sponge(mode, Overlap ? &matrix_ : nullptr);
    sponge.absorb(spread<Lanes>(in, count_), in_length);
    sponge.finish();
    sponge.squeeze(spread<Lanes>(out, count_), out_length);
  }

  std::size_t count_;
  DeferredSqueeze<Isa, Lanes> matrix_{kShake128};
};

}  // namespace pqbatch::saber
