// Fp2 = Fp[i] with i^2 = -1, by the textbook's formulas, over any field with p = 3 mod 4.
//
// A field has an Element of kLanes independent values, and these members. An output may be an
// input.
//
//   multiply(r, a, b)   square(r, a)   add(r, a, b)   subtract(r, a, b)   negate(r, a)
//   zero()   one()   zero_lanes(a)   replace(r, lanes, a)
//   exchange_lanes<D>(r, a)      if kLanes > 1: lane k of r is lane k ^ D of a
#pragma once

#include <cstdint>

namespace pqbatch {

// Bit k stands for lane k.
using LaneMask = std::uint64_t;

template <class Element>
struct Complex {
  Element re;
  Element im;
};

template <class Field>
class QuadraticField {
 public:
  using Element = typename Field::Element;

  // Karatsuba's: 3 products and 5 sums.
  void multiply(Complex<Element>& r, const Complex<Element>& a, const Complex<Element>& b) {
    base.add(cross_, a.re, a.im);
    base.add(reals_, b.re, b.im);
    base.multiply(cross_, cross_, reals_);
    base.multiply(reals_, a.re, b.re);
    base.multiply(r.im, a.im, b.im);
    base.subtract(cross_, cross_, reals_);
    base.subtract(r.re, reals_, r.im);
    base.subtract(r.im, cross_, r.im);
  }

  void norm(Element& r, const Complex<Element>& a) {
    base.square(reals_, a.re);
    base.square(r, a.im);
    base.add(r, r, reals_);
  }

  void scale_conjugate(Complex<Element>& r, const Complex<Element>& a, const Element& scale) {
    base.multiply(r.re, a.re, scale);
    base.multiply(r.im, a.im, scale);
    base.negate(r.im, r.im);
  }

  Field base;

 private:
  // Members, so that elements which own memory do not get it anew for each product.
  Element reals_{};
  Element cross_{};
};

}  // namespace pqbatch
