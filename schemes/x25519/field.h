// The integers modulo p = 2^255 - 19, with a value in each lane. Constant time.
//
// A factor of a product may be another product, or the sum or the difference of two. Every form of
// limbs has room for that, and the formulas of the curve need no more.
//
// `Limbs` is the form: kCount limbs of type Lanes, with these members.
//
//   multiply(a, b)   square(a)   scale(a, small)   each gives an Element, for `small` below 2^17
//   bias(i)                  limb i of a multiple of p, and no less than that limb of any product
//   from_radix_51(five, i)   limb i, of five limbs that are below 2^51 + 2^18
//   to_radix_51(a, i)        the other way, below 2^63
//   look_up(entries, index)  one of eight words for each lane
//   conceal(mask)            hides a mask from the compiler, which then cannot branch on it
//   kCarriesFactors          a product leaves its carries to carry(r, a), when it becomes a factor
#pragma once

#include "batching/base/vector.h"
#include "schemes/x25519/radix_51.h"

namespace pqbatch::x25519 {

template <class Limbs>
class Field {
 public:
  using Lanes = typename Limbs::Lanes;
  static constexpr std::size_t kLanes = kLanesIn<Lanes>;

  struct Element {
    Lanes limbs[Limbs::kCount];

    // Limb i is limb_of(i).
    template <class LimbOf>
    static PQBATCH_INLINE constexpr Element of(LimbOf limb_of) {
      return of(limb_of, std::make_index_sequence<Limbs::kCount>{});
    }

    template <class LimbOf, std::size_t... I>
    static PQBATCH_INLINE constexpr Element of(LimbOf limb_of, std::index_sequence<I...> /*all*/) {
      return {{limb_of(I)...}};
    }
  };

 private:
  struct Carried {
    Lanes limbs[Limbs::kCount];

    PQBATCH_INLINE Carried(const Element& a) { Limbs::carry(limbs, a.limbs); }

    template <class LimbOf>
    static PQBATCH_INLINE Carried of(LimbOf limb_of) {
      return bit_cast<Carried>(Element::of(limb_of));
    }

    Carried() = default;
  };

 public:
  // An element that is ready to be multiplied. Name it so where it is a factor more than once.
  using Factor = std::conditional_t<Limbs::kCarriesFactors, Carried, Element>;

  // Of a number below 2^25.
  static PQBATCH_INLINE constexpr Element constant(Word small) {
    return Element::of([&](std::size_t i) { return Lanes{} + (i == 0 ? small : 0); });
  }

  friend PQBATCH_INLINE constexpr Element operator+(const Element& a, const Element& b) {
    return Element::of([&](std::size_t i) { return a.limbs[i] + b.limbs[i]; });
  }

  friend PQBATCH_INLINE constexpr Element operator-(const Element& a, const Element& b) {
    return Element::of([&](std::size_t i) { return a.limbs[i] + Limbs::bias(i) - b.limbs[i]; });
  }

  friend PQBATCH_INLINE constexpr Element operator*(const Factor& a, const Factor& b) {
    return Limbs::template multiply<Element>(a.limbs, b.limbs);
  }

  static PQBATCH_INLINE constexpr Element square(const Factor& a) {
    return Limbs::template square<Element>(a.limbs);
  }

  static PQBATCH_INLINE Element scale(const Factor& a, Word small) {
    return Limbs::template scale<Element>(a.limbs, Lanes{} + small);
  }

  // All ones in the lanes whose lowest bit is set, and else zero.
  static PQBATCH_INLINE Lanes mask_of(Lanes bits) { return Limbs::conceal(0 - (bits & 1)); }

  template <class Value>
  static PQBATCH_INLINE Value select(Lanes mask, const Value& if_set, const Value& if_clear) {
    return Value::of(
        [&](std::size_t i) { return (if_set.limbs[i] & mask) | (if_clear.limbs[i] & ~mask); });
  }

  // Remakes each four lanes. Numbers 0 to 3 name those lanes of a, and 4 to 7 those of b.
  template <std::size_t... Source, class Value>
  static PQBATCH_INLINE Value pick(const Value& a, const Value& b) {
    return Value::of([&](std::size_t i) {
      return shuffle<Word, InEachFour<Source...>>(a.limbs[i], b.limbs[i]);
    });
  }

  template <std::size_t... Source, class Value>
  static PQBATCH_INLINE Value pick(const Value& a) {
    return pick<Source...>(a, a);
  }

  // One of eight values for each lane. They are given limb by limb, in radix 2^51.
  static PQBATCH_INLINE Factor look_up(const Word (&entries)[5][8], Lanes index) {
    Lanes five[5];
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < 5; ++i) {
      five[i] = Limbs::look_up(entries[i], index);
    }
    return Factor::of([&](std::size_t i) { return Limbs::from_radix_51(five, i); });
  }

  // Lane i is value_of(i), which is below 2^255.
  template <class ValueOf>
  static PQBATCH_INLINE Element from_numbers(ValueOf value_of) {
    Word words[5][kLanes];
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const Number value = value_of(lane);
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < 5; ++i) {
        words[i][lane] = value.bits(51 * i, 51);
      }
    }
    Lanes five[5];
    std::memcpy(five, words, sizeof five);
    return Element::of([&](std::size_t i) { return Limbs::from_radix_51(five, i); });
  }

  // Lane i becomes values[i], in [0, p).
  static PQBATCH_NOINLINE void to_numbers(Number (&values)[kLanes], const Element& a) {
    Word five[5][kLanes];
    for (std::size_t i = 0; i < 5; ++i) {
      store(five[i], Limbs::to_radix_51(a.limbs, i));
    }
    for (std::size_t i = 0; i < kLanes; ++i) {
      values[i] = canonical({five[0][i], five[1][i], five[2][i], five[3][i], five[4][i]});
    }
  }

 private:
  template <std::size_t... Source>
  struct InEachFour {
    static constexpr std::size_t source(std::size_t lane, std::size_t lanes) {
      constexpr std::size_t kSources[4] = {Source...};
      return lane / 4 * 4 + kSources[lane % 4] % 4 + kSources[lane % 4] / 4 * lanes;
    }
  };
};

// A u-coordinate, as x/z. The point at infinity has z = 0.
template <class Element>
struct Fraction {
  Element x;
  Element z;
};

}  // namespace pqbatch::x25519
