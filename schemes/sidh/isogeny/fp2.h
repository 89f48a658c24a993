// Fp2 for formulas. Sums are never reduced; the type carries their bound, so a product that could
// overflow does not compile. Constant time.
#pragma once

#include "schemes/sidh/field/extension.h"

namespace pqbatch::sidh {

// Both parts are below Bound p. Every product has the default bound.
template <class Field, Word Bound = 2>
struct Fp2 : Complex<typename Field::Element> {
  static_assert(Field::kLazy && Bound <= Field::kRoom);
};

template <class Field>
PQBATCH_NOINLINE Fp2<Field> fp2_one() {
  return {{Field::one(), Field::zero()}};
}

template <class F, Word A, Word B>
PQBATCH_INLINE Fp2<F, A + B> operator+(const Fp2<F, A>& a, const Fp2<F, B>& b) {
  Fp2<F, A + B> r;
  LazyExtension<F>::add(r, a, b);
  return r;
}

template <class F, Word A, Word B>
PQBATCH_INLINE Fp2<F, A + B> operator-(const Fp2<F, A>& a, const Fp2<F, B>& b) {
  Fp2<F, A + B> r;
  LazyExtension<F>::subtract_add(r, a, b, F::template kMultiple<B>);
  return r;
}

// r = a b without a copy; r may be an operand.
template <class F, Word A, Word B>
PQBATCH_INLINE void multiply(Fp2<F>& r, const Fp2<F, A>& a, const Fp2<F, B>& b) {
  LazyExtension<F>::template multiply<A, B>(r, a, b);
}

template <class F, Word A, Word B>
PQBATCH_INLINE Fp2<F> operator*(const Fp2<F, A>& a, const Fp2<F, B>& b) {
  Fp2<F> r;
  multiply(r, a, b);
  return r;
}

template <class F, Word A>
PQBATCH_INLINE Fp2<F> square(const Fp2<F, A>& a) {
  Fp2<F> r;
  LazyExtension<F>::template square<A>(r, a);
  return r;
}

template <class F, Word A>
PQBATCH_INLINE Fp2<F, 2 * A> twice(const Fp2<F, A>& a) {
  return a + a;
}

// The same value under the default bound, at the price of a product.
template <class F, Word A>
PQBATCH_NOINLINE Fp2<F> reduced(const Fp2<F, A>& a) {
  return a * fp2_one<F>();
}

template <class F>
PQBATCH_NOINLINE LaneMask zero_lanes(const Fp2<F>& a) {
  return F::zero_lanes(a.re) & F::zero_lanes(a.im);
}

template <class F>
PQBATCH_NOINLINE void swap_lanes(LaneMask lanes, Fp2<F>& a, Fp2<F>& b) {
  const auto swap = [lanes](typename F::Element& first, typename F::Element& second) {
    const typename F::Element old = first;
    F::replace(first, lanes, second);
    F::replace(second, lanes, old);
  };
  swap(a.re, b.re);
  swap(a.im, b.im);
}

}  // namespace pqbatch::sidh
