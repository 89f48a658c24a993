// X25519 (RFC 7748) on a batch.
//
// A batch is cut into groups, whose items take a lane each. Their results wait as fractions, and
// those of up to 64 items share one inversion. Constant time.
#pragma once

#include "schemes/x25519/fixed_base.h"
#include "schemes/x25519/kernels.h"
#include "schemes/x25519/ladder.h"
#include "schemes/x25519/quotients.h"

namespace pqbatch::x25519 {

template <class Isa, class Limbs>
class Batch {
 public:
  static constexpr Kernels kernels() { return {public_keys, agree, respond}; }

 private:
  using F = Field<Limbs>;
  using Lanes = typename F::Lanes;
  static constexpr std::size_t kLanes = F::kLanes;
  // Bounds the stack. An inversion is under 1% of the instructions of so many shared secrets.
  static constexpr std::size_t kChunk = 64;
  using Results = Quotients<Isa, 2 * kChunk>;
  // One public key is faster in the general registers, if the vectors need more limbs than those.
  using LoneLimbs =
      std::conditional_t<(Limbs::kCount > WordLimbs<Isa>::kCount), WordLimbs<Isa>, Limbs>;

  static void public_keys(std::size_t count, InRows sk, OutRows pk) {
    in_chunks(count, [&](Results& results, std::size_t first, std::size_t size) {
      multiply_base(results, size, sk.from(first), pk.from(first));
    });
  }

  static void agree(std::size_t count, InRows sk, InRows peers, OutRows ss) {
    in_chunks(count, [&](Results& results, std::size_t first, std::size_t size) {
      multiply_points(results, size, sk.from(first), peers.from(first), ss.from(first));
    });
  }

  static void respond(std::size_t count, Random random, InRows peers, OutRows pk, OutRows ss) {
    in_chunks(count, [&](Results& results, std::size_t first, std::size_t size) {
      std::uint8_t sk[kChunk][kBytes];
      for (std::size_t i = 0; i < size; ++i) {
        random.draw(random.source, first + i, sk[i], kBytes);
      }
      multiply_base(results, size, rows_of(sk), pk.from(first));
      multiply_points(results, size, rows_of(sk), peers.from(first), ss.from(first));
      wipe(sk, size);
    });
  }

  template <class Job>
  static PQBATCH_INLINE void in_chunks(std::size_t count, const Job& job) {
    Results results;
    for (std::size_t first = 0; first < count; first += kChunk) {
      job(results, first, smaller(kChunk, count - first));
      results.write();
    }
  }

  static PQBATCH_NOINLINE void multiply_base(Results& results, std::size_t count, InRows sk,
                                             OutRows pk) {
    for (std::size_t first = 0; first < count; first += kLanes) {
      const std::size_t size = smaller(kLanes, count - first);
      (size == 1 ? base_group<LoneLimbs> : base_group<Limbs>)(results, size, sk.from(first),
                                                              pk.from(first));
    }
  }

  static PQBATCH_NOINLINE void multiply_points(Results& results, std::size_t count, InRows sk,
                                               InRows peers, OutRows ss) {
    std::size_t first = 0;
    // Two rounds with four lanes to an item cost about as much as one with a lane to each.
    for (; first + kLanes / 4 < count; first += kLanes) {
      ladder_group<1>(results, smaller(kLanes, count - first), sk.from(first), peers.from(first),
                      ss.from(first));
    }
    if constexpr (kLanes >= 4) {
      if (first < count) {
        ladder_group<4>(results, count - first, sk.from(first), peers.from(first), ss.from(first));
      }
    }
  }

  // In a group, spare lanes repeat the last item.
  template <class Form>
  static PQBATCH_NOINLINE void base_group(Results& results, std::size_t size, InRows sk,
                                          OutRows pk) {
    Scalars<typename Form::Lanes> n;
    n.fill(
        [&](std::size_t lane) { return signed_bits(decode_scalar(sk[smaller(lane, size - 1)])); });
    hand_over<Form, 1>(results, size, multiple_of_base<Form>(n), pk);
    wipe(n);
  }

  template <std::size_t LanesOfItem>
  static PQBATCH_NOINLINE void ladder_group(Results& results, std::size_t size, InRows sk,
                                            InRows peers, OutRows ss) {
    const auto item = [size](std::size_t lane) { return smaller(lane / LanesOfItem, size - 1); };
    Scalars<Lanes> k;
    k.fill([&](std::size_t lane) { return decode_scalar(sk[item(lane)]); });
    const auto u = F::from_numbers([&](std::size_t lane) { return decode_u(peers[item(lane)]); });
    if constexpr (LanesOfItem == 1) {
      hand_over<Limbs, 1>(results, size, Ladder<Limbs>::in_each_lane(k, u), ss);
    } else {
      hand_over<Limbs, 4>(results, size, Ladder<Limbs>::in_four_lanes(k, u), ss);
    }
    wipe(k);
  }

  template <class Form, std::size_t LanesOfItem>
  static PQBATCH_INLINE void hand_over(Results& results, std::size_t size,
                                       Fraction<typename Field<Form>::Element> u, OutRows out) {
    Fraction<Number[Field<Form>::kLanes]> numbers;
    Field<Form>::to_numbers(numbers.x, u.x);
    Field<Form>::to_numbers(numbers.z, u.z);
    for (std::size_t i = 0; i < size; ++i) {
      results.add(numbers.x[i * LanesOfItem], numbers.z[i * LanesOfItem], out[i]);
    }
    wipe(numbers);
    wipe(u);
  }

  static PQBATCH_INLINE std::size_t smaller(std::size_t a, std::size_t b) { return a < b ? a : b; }
};

}  // namespace pqbatch::x25519
