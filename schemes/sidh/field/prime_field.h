// Fp in Montgomery form, on an arithmetic such as WordArithmetic or LaneArithmetic.
//
// The reduction of t < R p is below 2p. Where R has at least 32p of room, elements are therefore
// lazy: anywhere in [0, 2p), and their sums are left as they come. Elsewhere they are in [0, p).
#pragma once

#include <cstring>

#include "batching/arithmetic/quadratic_field.h"
#include "batching/base/vector.h"
#include "schemes/sidh/field/primes.h"

namespace pqbatch::sidh {

template <class A>
struct PrimeField {
  using Arithmetic = A;
  using Prime = typename A::Prime;
  using Number = typename Prime::Number;
  using Element = typename A::Limbs;
  using Wide = typename A::Wide;
  using Constant = typename A::Constant;
  using Scalar = PrimeField<typename A::Scalar>;
  static constexpr std::size_t kLanes = A::kLanes;

  // R > kRoom p. Values below a p and b p may be multiplied if a b <= kRoom.
  static constexpr Word kRoom = Word{1} << (A::kRadixBits - Prime::kBits);
  static constexpr bool kLazy = kRoom >= 32;

  template <Word Factor>
  static constexpr Constant kMultiple = [] {
    Integer<(A::kRadixBits + 63) / 64> multiple{};
    multiple.add_multiple(Prime::kValue, Factor);
    return A::constant(multiple);
  }();

  static PQBATCH_INLINE Element zero() { return {}; }
  static PQBATCH_INLINE Element one() { return spread(kOne); }

  static PQBATCH_INLINE void multiply(Element& r, const Element& a, const Element& b) {
    Wide product;
    A::product(product, a, b);
    reduce(r, product);
  }

  static PQBATCH_INLINE void square(Element& r, const Element& a) {
    Wide product;
    A::square(product, a);
    reduce(r, product);
  }

  // Of lazy elements, a sum or difference is below 4p, and fit only to be multiplied or stored.
  static PQBATCH_INLINE void add(Element& r, const Element& a, const Element& b) {
    if constexpr (kLazy) {
      A::add(r, a, b);
    } else {
      run([&]() __attribute__((always_inline)) { Prime::reduce_once(r, A::add(r, a, b)); });
    }
  }

  static PQBATCH_INLINE void subtract(Element& r, const Element& a, const Element& b) {
    if constexpr (kLazy) {
      A::subtract_add(r, a, b, kMultiple<2>);
    } else {
      run([&]() __attribute__((always_inline)) {
        Number correction;
        A::select(correction, static_cast<LaneMask>(a < b), Prime::kValue, {});
        A::subtract_add(r, a, b, correction);
      });
    }
  }

  static PQBATCH_INLINE void negate(Element& r, const Element& a) { subtract(r, kZero, a); }

  static PQBATCH_INLINE LaneMask zero_lanes(const Element& a) {
    return A::lanes_equal_to(a, {}) | (kLazy ? A::lanes_equal_to(a, opaque(kMultiple<1>)) : 0);
  }

  static PQBATCH_INLINE void replace(Element& r, LaneMask lanes, const Element& a) {
    A::select(r, lanes, a, r);
  }

  template <std::size_t Distance>
  static PQBATCH_INLINE void exchange_lanes(Element& r, const Element& a) {
    A::template exchange_lanes<Distance>(r, a);
  }

  // From integers of Prime::kBytes bytes, which may be p or more.
  static void from_integers(Element& r, const Number (&lanes)[kLanes]) {
    A::pack(r, lanes);
    multiply(r, r, spread(kRadixSquared));
  }

  // To integers in [0, p), from any value below R.
  static PQBATCH_NOINLINE void to_integers(Number (&lanes)[kLanes], const Element& a) {
    const Element values = plain(a);
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      lanes[lane] = A::lane(values, lane);
      Prime::reduce_once(lanes[lane]);
    }
  }

  // The same integer in every lane.
  static PQBATCH_NOINLINE Element from_integer(const Number& value) {
    Element r = spread(A::constant(value));
    multiply(r, r, spread(kRadixSquared));
    return r;
  }

  static Number first_integer(const Element& a) {
    Number value = A::lane(plain(a), 0);
    Prime::reduce_once(value);
    return value;
  }

 private:
  static constexpr Element kZero{};
  static constexpr Constant kOne = A::constant(Prime::power_of_two(A::kRadixBits));
  static constexpr Constant kRadixSquared = A::constant(Prime::power_of_two(2 * A::kRadixBits));

  // With long numbers a call costs nothing beside the step, and its copies are slow to compile.
  template <class Step>
  static PQBATCH_INLINE void run(Step step) {
    if constexpr (Prime::kWords > 6) {
      call(step);
    } else {
      step();
    }
  }

  template <class Step>
  static PQBATCH_NOINLINE void call(Step step) {
    step();
  }

  // Out of Montgomery form, and at most p.
  static Element plain(const Element& a) {
    Wide padded{};
    std::memcpy(&padded, &a, sizeof a);
    Element r;
    A::reduce(r, padded);
    return r;
  }

  static PQBATCH_INLINE Element spread(const Constant& constant) {
    Element r;
    A::broadcast(r, constant);
    return r;
  }

  static PQBATCH_INLINE void reduce(Element& r, Wide& t) {
    if constexpr (kLazy) {
      A::reduce(r, t);
    } else {
      run([&]() __attribute__((always_inline)) { Prime::reduce_once(r, A::reduce(r, t)); });
    }
  }
};

}  // namespace pqbatch::sidh
