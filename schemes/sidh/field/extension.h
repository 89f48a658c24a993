// Fp2 over lazy elements: products are combined at double width, and each result is reduced once.
#pragma once

#include <type_traits>

#include "schemes/sidh/field/prime_field.h"

namespace pqbatch::sidh {

// It has the interface of QuadraticField. Results are below 2p, and may be operands.
template <class Field>
struct LazyExtension {
  using Element = typename Field::Element;
  using Value = Complex<Element>;

  // For parts of a below A p, and of b below B p.
  template <Word A = 2, Word B = 2>
  static PQBATCH_INLINE void multiply(Value& r, const Value& a, const Value& b) {
    static_assert(4 * A * B <= Field::kRoom);
    product(r, a, b, Field::template kMultiple<A>, Field::template kMultiple<B>);
  }

  template <Word A = 2>
  static PQBATCH_INLINE void square(Value& r, const Value& a) {
    static_assert(4 * A * A <= Field::kRoom);
    square(r, a, Field::template kMultiple<A>);
  }

  // These two reduce nothing.
  static PQBATCH_NOINLINE void add(Value& r, const Value& a, const Value& b) {
    Arithmetic::add(r.re, a.re, b.re);
    Arithmetic::add(r.im, a.im, b.im);
  }

  static PQBATCH_NOINLINE void subtract_add(Value& r, const Value& a, const Value& b,
                                            const typename Field::Constant& above_b) {
    Arithmetic::subtract_add(r.re, a.re, b.re, above_b);
    Arithmetic::subtract_add(r.im, a.im, b.im, above_b);
  }

  static void norm(Element& r, const Value& a) {
    Wide sum;
    Arithmetic::sum_of_squares(sum, a.re, a.im);
    Arithmetic::reduce(r, sum);
  }

  static void scale_conjugate(Value& r, const Value& a, const Element& scale) {
    Element negated;
    Field::negate(negated, a.im);
    Field::multiply(r.re, a.re, scale);
    Field::multiply(r.im, negated, scale);
  }

  Field base;

 private:
  using Arithmetic = typename Field::Arithmetic;
  using Constant = typename Field::Constant;
  using Wide = typename Field::Wide;

  // Gauss's three products, in the form that subtracts nothing of double width:
  // with k = (a.re - a.im) b.im, r = k + a.re (b.re - b.im) + i (k + a.im (b.re + b.im)).
  static PQBATCH_NOINLINE void product(Value& r, const Value& a, const Value& b,
                                       const Constant& above_a, const Constant& above_b) {
    Element a_difference;
    Element b_difference;
    Element b_sum;
    Wide common;
    Wide re;
    Wide im;
    Arithmetic::subtract_add(a_difference, a.re, a.im, above_a);
    Arithmetic::subtract_add(b_difference, b.re, b.im, above_b);
    Arithmetic::product(common, b.im, a_difference);
    Arithmetic::add(b_sum, b.re, b.im);
    Arithmetic::product_add(re, a.re, b_difference, common);
    Arithmetic::product_add(im, a.im, b_sum, common);
    Arithmetic::reduce(r.re, re);
    Arithmetic::reduce(r.im, im);
  }

  static PQBATCH_NOINLINE void square(Value& r, const Value& a, const Constant& above_a) {
    Element twice;
    Element sum;
    Element difference;
    Wide re;
    Wide im;
    Arithmetic::add(twice, a.re, a.re);
    Arithmetic::add(sum, a.re, a.im);
    Arithmetic::product(im, a.im, twice);
    Arithmetic::subtract_add(difference, a.re, a.im, above_a);
    Arithmetic::product(re, sum, difference);
    Arithmetic::reduce(r.re, re);
    Arithmetic::reduce(r.im, im);
  }
};

template <class Field>
using Extension = std::conditional_t<Field::kLazy, LazyExtension<Field>, QuadraticField<Field>>;

}  // namespace pqbatch::sidh
