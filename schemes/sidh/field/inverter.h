// Inversion in Fp by the chosen method, taking 0 to 0.
#pragma once

#include <algorithm>

#include "batching/arithmetic/inversion.h"
#include "batching/integers/divsteps.h"
#include "schemes/sidh/field/binary_gcd.h"
#include "schemes/sidh/field/prime_field.h"
#include "schemes/sidh/options.h"

namespace pqbatch::sidh {

template <class Field>
class Inverter {
 public:
  using Element = typename Field::Element;

  explicit Inverter(Inversion method) : method_(method) {}

  // One inversion for each lane. Only the power runs on all of them at once.
  PQBATCH_NOINLINE void each_lane(Element& r, const Element& x) const {
    if (method_ == Inversion::kFermat) {
      power(r, x);
      return;
    }
    Number lanes[Field::kLanes];
    Field::to_integers(lanes, x);
    for (Number& lane : lanes) {
      lane = invert_integer(lane);
    }
    Field::from_integers(r, lanes);
  }

  // One inversion for all lanes.
  PQBATCH_NOINLINE void whole_group(Element& r, const Element& x) const {
    if constexpr (Field::kLanes == 1) {
      each_lane(r, x);
    } else {
      Field field;
      const LaneMask zeros = Field::zero_lanes(x);
      Element guarded = x;
      Field::replace(guarded, zeros, Field::one());
      inversion::invert_lanes(field, r, guarded, [this](Element& inverse, const Element& product) {
        inverse = Field::from_integer(invert_integer(Field::first_integer(product)));
      });
      Field::replace(r, zeros, Field::zero());
    }
  }

 private:
  using Prime = typename Field::Prime;
  using Number = typename Prime::Number;
  using Scalar = typename Field::Scalar;
  using Isa = typename Scalar::Arithmetic::Isa;

  Number invert_integer(const Number& x) const {
    if (method_ == Inversion::kDivsteps) {
      return Divsteps<Prime, Isa>::invert(x);
    }
    if (method_ == Inversion::kGcdVartime) {
      return invert_vartime<Prime, Isa>(x);
    }
    typename Scalar::Element element = Scalar::from_integer(x);
    Inverter<Scalar>::power(element, element);
    return Scalar::first_integer(element);
  }

  template <class>
  friend class Inverter;

  // x^(p - 2), by sliding windows over that public exponent.
  static PQBATCH_NOINLINE void power(Element& r, const Element& x) {
    constexpr std::size_t kWindow = Prime::kBits > 128 ? 5 : 3;
    Number exponent = Prime::kValue;
    exponent.subtract({{2}});
    Element odd_powers[1 << (kWindow - 1)];
    odd_powers[0] = x;
    Field::square(r, x);
    for (std::size_t i = 1; i < std::size(odd_powers); ++i) {
      Field::multiply(odd_powers[i], odd_powers[i - 1], r);
    }
    r = odd_powers[0];
    for (std::size_t left = Prime::kBits - 1; left > 0;) {
      std::size_t width = std::min(kWindow, left);
      Word window = exponent.bits(left - width, width);
      for (; window % 2 == 0 && window != 0; window /= 2) {
        --width;
      }
      for (std::size_t i = 0; i < width; ++i) {
        Field::square(r, r);
      }
      if (window != 0) {
        Field::multiply(r, r, odd_powers[window / 2]);
      }
      left -= width;
    }
  }

  Inversion method_;
};

}  // namespace pqbatch::sidh
