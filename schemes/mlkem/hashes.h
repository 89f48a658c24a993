// All of ML-KEM's hashing (FIPS 203, section 4.1), for a group of items.
//
// Hashes that are alike and fill the lanes run in step. Others share a pool, where H, J, G and PRF
// take the next free lane. Whenever the caller waits for those, the lanes that are left over sample
// the matrices, an entry to a lane.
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
  static constexpr std::size_t kLanes = Backend::kLanes;
  using Word = typename Sponge<Isa, kLanes>::Word;
  using Pool = SpongePool<Isa, kLanes, Backend::kNarrowLanes, kMostBlocks>;

 public:
  struct Row {
    const Poly<Isa>* entries[kMaxRank];
  };

  // Each is for `count` items. The outputs are complete, and their inputs free, after `finish`.

  void h(std::size_t count, InRows in, std::size_t length, OutRows digest) {
    hash(count, kSha3_256, {in, in + kSeedBytes, length - kSeedBytes}, digest, kSeedBytes);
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

  void j(std::size_t count, InRows z, InRows ct, std::size_t length, OutRows key) {
    hash(count, kShake256, {z, ct, length}, key, kSeedBytes);
  }

  void g(std::size_t count, InRows d, std::size_t k, OutRows rho_sigma) {
    hash(count, kSha3_512, {d, d, 0, k, 1}, rho_sigma, 2 * kSeedBytes);
  }

  void g(std::size_t count, InRows m, InRows ek_hash, OutRows key_r) {
    hash(count, kSha3_512, {m, ek_hash, kSeedBytes}, key_r, 2 * kSeedBytes);
  }

  void prf(std::size_t count, unsigned eta, InRows seed, std::size_t n, OutRows out) {
    hash(count, kShake256, {seed, seed, 0, n, 1}, out, packed_bytes(2 * eta));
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
        if (pool_.busy() == 0 && matrices_.started + kLanes <= matrices_.entries) {
          sample_in_step();
        } else {
          advance();
        }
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

  // A SpongeInput for each item.
  struct Messages {
    InRows heads;
    InRows bodies;
    std::size_t body_bytes;
    std::uint64_t trailer = 0;
    unsigned trailer_bytes = 0;
  };

  PQBATCH_INLINE void hash(std::size_t count, SpongeMode mode, const Messages& in, OutRows out,
                           std::size_t length) {
    if (count == kLanes) {
      hash_in_step(mode, in, out, length);
      return;
    }
    for (std::size_t i = 0; i < count; ++i) {
      while (!pool_.has_room()) {
        advance();
      }
      const SpongeInput input{in.heads[i], in.bodies[i], in.body_bytes, in.trailer,
                              in.trailer_bytes};
      await(pool_.start(mode, input, length), out[i]);
    }
  }

  PQBATCH_NOINLINE void hash_in_step(SpongeMode mode, const Messages& in, OutRows out,
                                     std::size_t length) {
    Sponge<Isa, kLanes> sponge(mode);
    sponge.absorb(spread<kLanes>(in.heads, kLanes), kSeedBytes);
    sponge.absorb(spread<kLanes>(in.bodies, kLanes), in.body_bytes);
    sponge.finish(Word{} + in.trailer, in.trailer_bytes);
    sponge.squeeze(spread<kLanes>(out, kLanes), length);
  }

  // The next kLanes entries. If one is short after three blocks, all the lanes squeeze another.
  PQBATCH_NOINLINE void sample_in_step() {
    static_assert(kMaxRank - 1 + kLanes <= kSlots, "the row in use keeps its slots");
    const OutRows blocks = pool_.idle_outputs();  // so a call fits in 64 KiB of stack
    const std::size_t first = matrices_.started;
    LanePointers<const std::uint8_t, kLanes> seeds;
    std::uint64_t indices[kLanes];
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const SpongeInput input = next_entry();
      seeds.lane[lane] = input.head;
      indices[lane] = input.trailer;
    }
    Sponge<Isa, kLanes> sponge(kShake128);
    sponge.absorb(seeds, kSeedBytes);
    sponge.finish(load<Word>(indices), 2);
    LaneSet wanting = (1U << kLanes) - 1;
    for (std::size_t count = kMostBlocks; wanting != 0; count = 1) {
      sponge.squeeze(spread<kLanes>(blocks, kLanes), count * kShake128.rate);
      for (LaneSet rest = wanting; rest != 0; rest &= rest - 1) {
        const std::size_t lane = lowest_lane(rest);
        if (fill_slot((first + lane) % kSlots, blocks[lane], count)) {
          wanting &= ~(1U << lane);
        }
      }
    }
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

  // The input of the next entry, whose slot it empties. A[i, j] is SampleNTT(rho | j | i).
  PQBATCH_INLINE SpongeInput next_entry() {
    Matrices& m = matrices_;
    const std::uint32_t j_i = m.transposed ? m.row | m.column << 8U : m.column | m.row << 8U;
    const SpongeInput input{m.seeds[0], nullptr, 0, j_i, 2};
    sampled_[m.started++ % kSlots] = 0;
    if (++m.column == m.k) {
      m.column = 0;
      if (++m.row == m.k) {
        m.row = 0;
        m.seeds = m.seeds.from(1);
      }
    }
    return input;
  }

  // Returns whether the entry is complete.
  PQBATCH_INLINE bool fill_slot(std::size_t slot, const std::uint8_t* bytes, std::size_t blocks) {
    sampled_[slot] += Backend::template Rejection<EntryCandidates>::keep_vartime(
        bytes, blocks, reinterpret_cast<std::uint8_t*>(&slots_[slot]) + 2 * sampled_[slot]);
    return sampled_[slot] >= kDegree;
  }

  PQBATCH_INLINE void start_entry() {
    const std::size_t slot = matrices_.started % kSlots;
    slot_of_[pool_.start(kShake128, next_entry(), kMostBlocks * kShake128.rate)] = slot;
  }

  PQBATCH_INLINE void sample_entry(std::size_t lane) {
    if (fill_slot(slot_of_[lane], pool_.output(lane), pool_.length(lane) / kShake128.rate)) {
      pool_.release(lane);
    } else {
      pool_.extend(lane, kShake128.rate);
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
  std::uint8_t* digest_of_[kLanes];
  std::size_t slot_of_[kLanes];
};

}  // namespace pqbatch::mlkem
