// Saber's hash functions on a group of items, one to a lane.
#pragma once

#include "batching/keccak/sponge_pool.h"
#include "schemes/saber/params.h"

namespace pqbatch::saber {

// The items' lanes in step, one hash after another. A hash policy has these members.
template <class Isa, std::size_t Lanes>
class LockstepHashes {
 public:
  // For 1 to Lanes items.
  explicit LockstepHashes(std::size_t count) : count_(count) {}

  std::size_t count() const { return count_; }

  // `length` is a multiple of 8, and at least 32.
  void h(InRows in, std::size_t length, OutRows digest) {
    hash(kSha3_256, in, length, digest, kSeedBytes);
  }

  void g(InRows in, OutRows digest) { hash(kSha3_512, in, 2 * kSeedBytes, digest, 2 * kSeedBytes); }

  void expand(InRows seed, OutRows out, std::size_t length) {
    hash(kShake128, seed, kSeedBytes, out, length);
  }

  // As `expand`, at most once. `out` is complete, and `seed` free, only after finish_matrix.
  void start_matrix(InRows seed, OutRows out, std::size_t length) { matrix_ = {seed, out, length}; }

  void finish_matrix() {
    if (matrix_.length != 0) {
      expand(matrix_.seed, matrix_.out, matrix_.length);
    }
  }

 private:
  PQBATCH_NOINLINE void hash(SpongeMode mode, InRows in, std::size_t in_length, OutRows out,
                             std::size_t out_length) {
    Sponge<Isa, Lanes> sponge(mode);
    sponge.absorb(spread<Lanes>(in, count_), in_length);
    sponge.finish();
    sponge.squeeze(spread<Lanes>(out, count_), out_length);
  }

  std::size_t count_;
  struct {
    InRows seed;
    OutRows out;
    std::size_t length;
  } matrix_{};
};

// For a group that fills at most half a register: its matrices are squeezed in the other half while
// its remaining hashes run.
template <class Isa, std::size_t Lanes>
class PooledHashes {
 public:
  explicit PooledHashes(std::size_t count) : count_(count) {}

  std::size_t count() const { return count_; }

  void h(InRows in, std::size_t length, OutRows digest) {
    finish(start(kSha3_256, in, length, digest, kSeedBytes));
  }

  void g(InRows in, OutRows digest) {
    finish(start(kSha3_512, in, 2 * kSeedBytes, digest, 2 * kSeedBytes));
  }

  void expand(InRows seed, OutRows out, std::size_t length) {
    finish(start(kShake128, seed, kSeedBytes, out, length));
  }

  void start_matrix(InRows seed, OutRows out, std::size_t length) {
    start(kShake128, seed, kSeedBytes, out, length);
  }

  void finish_matrix() { finish(unfinished_); }

 private:
  using Pool = SpongePool<Isa, 2 * Lanes, Lanes>;

  // Only SHAKE128 gives more than one piece, and a full piece is whole blocks of it.
  static PQBATCH_INLINE std::size_t piece_of(std::size_t length) {
    return length < Pool::kLongestOutput ? length : Pool::kLongestOutput;
  }

  // Returns the lanes that it took. There is room, since only the matrices outlast their call.
  PQBATCH_NOINLINE LaneSet start(SpongeMode mode, InRows in, std::size_t in_length, OutRows out,
                                 std::size_t out_length) {
    LaneSet lanes = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      const SpongeInput message{in[i], in[i] + kSeedBytes, in_length - kSeedBytes};
      const std::size_t lane = pool_.start(mode, message, piece_of(out_length));
      wanted_[lane] = {out[i], out_length};
      lanes |= 1U << lane;
    }
    unfinished_ |= lanes;
    return lanes;
  }

  PQBATCH_NOINLINE void finish(LaneSet lanes) {
    while ((unfinished_ & lanes) != 0) {
      for (LaneSet rest = pool_.advance(); rest != 0; rest &= rest - 1) {
        deliver_piece(lowest_lane(rest));
      }
    }
  }

  PQBATCH_INLINE void deliver_piece(std::size_t lane) {
    auto& [out, length] = wanted_[lane];
    const std::size_t piece = pool_.length(lane);
    std::memcpy(out, pool_.output(lane), piece);
    out += piece;
    length -= piece;
    if (length != 0) {
      pool_.extend(lane, piece_of(length));
    } else {
      pool_.release(lane);
      unfinished_ &= ~(1U << lane);
    }
  }

  Pool pool_;
  struct {
    std::uint8_t* out;
    std::size_t length;
  } wanted_[2 * Lanes];  // what is still to come from each lane
  LaneSet unfinished_ = 0;
  std::size_t count_;
};

}  // namespace pqbatch::saber
