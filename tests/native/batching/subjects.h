// Each sponge behind plain functions.
#pragma once

#include "batching/keccak/sponge_pool.h"
#include "tests/native/batching/cases.h"

namespace pqbatch::test {

struct HashJob {
  SpongeMode mode;
  InRows in;
  std::size_t in_length;
  OutRows out;
  std::size_t out_length;
};

struct SpongeSubject {
  std::size_t lanes;
  // Absorbs and squeezes in pieces of `piece` bytes.
  void (*hash)(const HashJob& job, std::size_t count, std::size_t piece);
  // The first item of each job, on a pool that narrows to half of its lanes.
  void (*hash_in_pool)(const HashJob* jobs, std::size_t count);
};

template <class Isa, std::size_t Lanes>
struct SpongeFunctions {
  static void hash(const HashJob& job, std::size_t count, std::size_t piece) {
    Sponge<Isa, Lanes> sponge(job.mode);
    for (std::size_t done = 0; done < job.in_length; done += piece) {
      const std::size_t left = job.in_length - done;
      sponge.absorb(spread<Lanes>(job.in + done, count), left < piece ? left : piece);
    }
    sponge.finish();
    for (std::size_t done = 0; done < job.out_length; done += piece) {
      const std::size_t left = job.out_length - done;
      sponge.squeeze(spread<Lanes>(job.out + done, count), left < piece ? left : piece);
    }
  }

  static std::size_t next_piece(const HashJob& job) {
    return job.out_length < 3 * job.mode.rate ? job.out_length : 3 * job.mode.rate;
  }

  static void hash_in_pool(const HashJob* jobs, std::size_t count) {
    SpongePool<Isa, Lanes, (Lanes + 1) / 2> pool;
    HashJob rest_of[Lanes] = {};
    for (std::size_t started = 0, finished = 0; finished < count;) {
      for (; started < count && pool.has_room(); ++started) {
        const HashJob& job = jobs[started];
        const SpongeInput message{job.in[0], job.in[0] + 32, job.in_length - 32};
        rest_of[pool.start(job.mode, message, next_piece(job))] = job;
      }
      for (LaneSet complete = pool.advance(); complete != 0; complete &= complete - 1) {
        const std::size_t lane = lowest_lane(complete);
        HashJob& rest = rest_of[lane];
        std::memcpy(rest.out[0], pool.output(lane), pool.length(lane));
        rest.out = rest.out + pool.length(lane);
        rest.out_length -= pool.length(lane);
        if (rest.out_length != 0) {
          pool.extend(lane, next_piece(rest));
        } else {
          pool.release(lane);
          ++finished;
        }
      }
    }
  }

  static constexpr SpongeSubject kSubject = {Lanes, hash, hash_in_pool};
};

}  // namespace pqbatch::test
