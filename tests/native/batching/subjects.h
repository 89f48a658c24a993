// Each sponge behind plain functions.
#pragma once

#include "batching/keccak/sponge.h"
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
  // Runs `host` with `deferred` as its passenger.
  void (*hash_both)(const HashJob& host, const HashJob& deferred, std::size_t count);
};

template <class Isa, std::size_t Lanes>
struct SpongeFunctions {
  static void run(Sponge<Isa, Lanes>& sponge, const HashJob& job, std::size_t count,
                  std::size_t piece) {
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

  static void hash(const HashJob& job, std::size_t count, std::size_t piece) {
    Sponge<Isa, Lanes> sponge(job.mode);
    run(sponge, job, count, piece);
  }

  static void hash_both(const HashJob& host, const HashJob& deferred, std::size_t count) {
    DeferredSqueeze<Isa, Lanes> passenger(deferred.mode);
    passenger.start(spread<Lanes>(deferred.in, count), deferred.in_length,
                    spread<Lanes>(deferred.out, count), deferred.out_length);
    Sponge<Isa, Lanes> sponge(host.mode, &passenger);
    run(sponge, host, count, host.in_length + host.out_length);
    passenger.finish();
  }

  static constexpr SpongeSubject kSubject = {Lanes, hash, hash_both};
};

}  // namespace pqbatch::test
