// All of ML-KEM's hashing (FIPS 203, section 4.1) on one pool of Keccak lanes.
//
// H, J, G and PRF take the next free lane. Whenever the caller waits, the lanes that are left over
// sample the matrices, an entry to a lane. An entry that is short after its three blocks keeps its
// lane for one more, while the other lanes go on to further entries.
//
// The schedule therefore depends on the seeds rho, which are public, and on nothing secret.
#pragma once

#include "batching/arithmetic/rejection.h"
#include "batching/keccak/sponge_pool.h"
#include "schemes/mlkem/params.h"

namespace pqbatch::mlkem {

// What SampleNTT (Algorithm 7) chooses from. Three blocks are enough for 99.2% of polynomials.
constexpr std::size_t kMostBlocks = 3;
using EntryCandidates = Candidates<kCoeffBits, kQ, kShake128.rate, false>;
constexpr std::size_t kBlockCandidates = EntryCandidates::kInBlock;

template <class Backend>
class Hashes {
  using Isa = typename Backend::Isa;
  using Pool = SpongePool<Isa, Backend::kLanes, Backend::kNarrowLanes, kMostBlocks>;

 public:
  struct Row {
    const Poly<Isa>* entries[kMaxRank];
  };

  // The outputs of these are complete, and their inputs free, after `finish`.

  void h(const std::uint8_t* in, std::size_t length, std::uint8_t* digest) {
    hash(kSha3_256, {in, in + kSeedBytes, length - kSeedBytes}, digest, kSeedBytes);
  }

  // H of a key that is still being written, of which the first `length` bytes are there by now.
  // Each call brings a block or more, and the last has them all, and a digest. Each part shares the
  // steps of the rows after it.
  PQBATCH_NOINLINE void h_so_far(const std::uint8_t* in, std::size_t length, std::uint8_t* digest) {
    finish();
    while (!pool_.has_room()) {
      advance();
    }
    const bool is_last = digest != nullptr;
    const std::size_t end = is_last ? length : length / kSha3_256.rate * kSha3_256.rate;
    if (h_bytes_ == 0) {
      wipe(h_state_);
    }
    const SpongeInput part{nullptr, in + h_bytes_, end - h_bytes_, 0, 0, !is_last};
    await(pool_.restart(h_state_, kSha3_256, part, is_last ? kSeedBytes : 0), digest);
    h_bytes_ = is_last ? 0 : end;
  }

  void j(const std::uint8_t* z, const std::uint8_t* ct, std::size_t length, std::uint8_t* key) {
    hash(kShake256, {z, ct, length}, key, kSeedBytes);
  }

  void g(const std::uint8_t* d, std::size_t k, std::uint8_t* rho_sigma) {
    hash(kSha3_512, {d, nullptr, 0, static_cast<std::uint8_t>(k), 1}, rho_sigma, 2 * kSeedBytes);
  }

  void g(const std::uint8_t* m, const std::uint8_t* ek_hash, std::uint8_t* key_r) {
    hash(kSha3_512, {m, ek_hash, kSeedBytes}, key_r, 2 * kSeedBytes);
  }

  void prf(unsigned eta, const std::uint8_t* seed, std::size_t n, std::uint8_t* out) {
    hash(kShake256, {seed, nullptr, 0, static_cast<std::uint8_t>(n), 1}, out,
         packed_bytes(2 * eta));
  }

  void finish() {
    while (hashing_ != 0) {
      advance();
    }
  }

  // Begins the k x k matrix, or its transpose, of each of `count` seeds. Every row of any earlier
  // matrices must have been asked for.
  void start_matrices(std::size_t k, InRows seeds, std::size_t count, bool transposed) {
    matrices_ = {k, seeds, count * k * k, transposed};
  }

  // Row i of a matrix, good until the next call. Ask for rows in order; those of a lone matrix can
  // then be asked for again.
  PQBATCH_NOINLINE Row row(std::size_t matrix, std::size_t i) {
    const std::size_t k = matrices_.k;
    const std::size_t first = (matrix * k + i) * k;
    matrices_.oldest_needed = first;
    Row row{};
    for (std::size_t n = first; n < first + k; ++n) {
      while (matrices_.started <= n || sampled_[n % kSlots] < kDegree) {
        advance();
      }
      row.entries[n - first] = &slots_[n % kSlots].poly;
    }
    return row;
  }

 private:
  // Entries are numbered through all the matrices, and take turns in the slots.
  static constexpr std::size_t kSlots = kMaxRank * kMaxRank;

  struct Slot {
    Poly<Isa> poly;
    std::uint16_t excess[kBlockCandidates + kRejectionSlack];
  };
  static_assert(kMostBlocks * kBlockCandidates <= kDegree + kBlockCandidates);

  struct Matrices {
    std::size_t k;
    InRows seeds;  // from that of the next entry on
    std::size_t entries;
    bool transposed;
    std::size_t started = 0;
    std::size_t oldest_needed = 0;
    std::uint32_t row = 0;  // of the next entry
    std::uint32_t column = 0;
  };

  PQBATCH_INLINE void hash(SpongeMode mode, const SpongeInput& input, std::uint8_t* out,
                           std::size_t length) {
    while (!pool_.has_room()) {
      advance();
    }
    await(pool_.start(mode, input, length), out);
  }

  PQBATCH_INLINE void await(std::size_t lane, std::uint8_t* out) {
    hashing_ |= 1U << lane;
    digest_of_[lane] = out;
  }

  PQBATCH_NOINLINE void advance() {
    while (pool_.has_room() && matrices_.started < matrices_.entries &&
           matrices_.started < matrices_.oldest_needed + kSlots) {
      start_entry();
    }
    const LaneSet complete = pool_.advance();
    for (LaneSet rest = complete & ~hashing_; rest != 0; rest &= rest - 1) {
      sample_entry(lowest_lane(rest));
    }
    for (LaneSet rest = complete & hashing_; rest != 0; rest &= rest - 1) {
      deliver_digest(lowest_lane(rest));
    }
    hashing_ &= ~complete;
  }

  // A[i, j] is SampleNTT(rho | j | i).
  PQBATCH_INLINE void start_entry() {
    Matrices& m = matrices_;
    const std::uint32_t j_i = m.transposed ? m.row | m.column << 8U : m.column | m.row << 8U;
    const std::size_t lane =
        pool_.start(kShake128, {m.seeds[0], nullptr, 0, j_i, 2}, kMostBlocks * kShake128.rate);
    slot_of_[lane] = m.started++ % kSlots;
    sampled_[slot_of_[lane]] = 0;
    if (++m.column == m.k) {
      m.column = 0;
      if (++m.row == m.k) {
        m.row = 0;
        m.seeds = m.seeds.from(1);
      }
    }
  }

  PQBATCH_INLINE void sample_entry(std::size_t lane) {
    const std::size_t slot = slot_of_[lane];
    sampled_[slot] += Backend::template Rejection<EntryCandidates>::keep_vartime(
        pool_.output(lane), pool_.length(lane) / kShake128.rate,
        reinterpret_cast<std::uint8_t*>(&slots_[slot]) + 2 * sampled_[slot]);
    if (sampled_[slot] < kDegree) {
      pool_.extend(lane, kShake128.rate);
    } else {
      pool_.release(lane);
    }
  }

  PQBATCH_INLINE void deliver_digest(std::size_t lane) {
    std::uint8_t* const out = digest_of_[lane];
    if (out == nullptr) {
      pool_.suspend(lane, h_state_);
      return;
    }
    for (std::size_t done = 0; done < pool_.length(lane); done += kSeedBytes) {
      std::memcpy(out + done, pool_.output(lane) + done, kSeedBytes);
    }
    pool_.release(lane);
  }

  Pool pool_;
  Slot slots_[kSlots];
  std::size_t sampled_[kSlots];
  Matrices matrices_{};
  Absorbed h_state_;         // of h_so_far, which hashes nothing secret
  std::size_t h_bytes_ = 0;  // in that state
  LaneSet hashing_ = 0;      // the busy lanes that are not sampling
  std::uint8_t* digest_of_[Backend::kLanes];
  std::size_t slot_of_[Backend::kLanes];
};

}  // namespace pqbatch::mlkem
