// Four ways to invert n elements of Fp2 = Fp[i], over any field.
//
// With m, s, a, inv for a product, square, sum and inversion in Fp, and M, I for a product and an
// inversion in Fp2 (I = 2s + 2m + a + inv and a negation), they cost exactly:
//
//   single       n I
//   quadratic    (n^2 - 1) M + I
//   montgomery   3(n - 1) M + I
//   pb_inv       2n s + (5n - 3) m + n a + inv and n negations
//
// In all four, 1/0 = 0 and leaves the other results right; n = 0 does nothing; `in` is only read;
// and `out` is either `in` or apart from it. No branch or address depends on a value.
//
// `Extension` is an Fp2 such as QuadraticField. Its elements may hold several lanes; n then counts
// groups of lanes, and zeros pad the last. `invert(r, x)` inverts an element of Fp, taking 0 to 0.
#pragma once

#include <algorithm>
#include <cstddef>

#include "batching/arithmetic/quadratic_field.h"
#include "batching/base/inline.h"
#include "batching/base/prefetch.h"

namespace pqbatch::inversion {

// Asks for what the next step needs. A product of lanes reads kilobytes in a burst, which the
// hardware does not foresee: without this, a batch that no cache holds costs half as much again.
template <class Item>
PQBATCH_INLINE void prefetch(const Item& item) {
  pqbatch::prefetch(&item, sizeof item / 64 * 64);
}

// Montgomery's trick: inverts n >= 1 values, none zero, at the price of one inversion and 3(n - 1)
// products. On the way up make(k) writes values[k]; on the way down emit(k, 1/values[k]) takes its
// inverse. `prefix` has room for n elements.
template <class Field, class Element, class Make, class Invert, class Emit>
void invert_all(Field& field, std::size_t n, const Element* values, Element* prefix, Make make,
                Invert invert, Emit emit) {
  make(0);
  prefix[0] = values[0];
  for (std::size_t k = 1; k < n; ++k) {
    prefetch(prefix[k]);
    make(k);
    prefetch(values[std::min(k + 1, n - 1)]);
    field.multiply(prefix[k], prefix[k - 1], values[k]);
  }
  Element rest;  // 1 / prefix[k]
  Element inverse;
  invert(rest, prefix[n - 1]);
  for (std::size_t k = n - 1; k > 0; --k) {
    prefetch(values[k - 1]);
    field.multiply(inverse, rest, prefix[k - 1]);
    prefetch(prefix[k < 2 ? 0 : k - 2]);
    field.multiply(rest, rest, values[k]);
    emit(k, inverse);
  }
  emit(0, rest);
}

// Inverts every lane of x, none zero, by one inversion of their product. Each step multiplies a
// lane by its partner at twice the distance, so W lanes take 2 log2 W products.
template <std::size_t Distance = 1, class Field, class Element, class InvertLane>
void invert_lanes(Field& field, Element& out, const Element& x, InvertLane invert_equal_lanes) {
  if constexpr (Distance == Field::kLanes) {
    invert_equal_lanes(out, x);
  } else {
    Element partner;
    Element pair;
    field.template exchange_lanes<Distance>(partner, x);
    field.multiply(pair, x, partner);
    invert_lanes<2 * Distance>(field, out, pair, invert_equal_lanes);
    field.multiply(out, out, partner);
  }
}

namespace detail {

// 1/x is the conjugate of x over its norm.
template <class Extension, class Element, class Invert>
void invert_one(Extension& fp2, Complex<Element>& out, const Complex<Element>& x, Invert invert) {
  Element scale;
  fp2.norm(scale, x);
  invert(scale, scale);
  fp2.scale_conjugate(out, x, scale);
}

template <class Extension, class Element>
LaneMask zero_lanes(Extension& fp2, const Complex<Element>& x) {
  return fp2.base.zero_lanes(x.re) & fp2.base.zero_lanes(x.im);
}

// Copies x, with each zero made a one.
template <class Extension, class Element>
void guard_zeros(Extension& fp2, Complex<Element>& out, const Complex<Element>& x) {
  out = x;
  fp2.base.replace(out.re, zero_lanes(fp2, x), fp2.base.one());
}

// Writes `inverse` to `out`, but for the lanes in which `x` is zero.
template <class Extension, class Element>
void restore_zeros(Extension& fp2, Complex<Element>& out, const Complex<Element>& x,
                   const Complex<Element>& inverse) {
  const LaneMask zeros = zero_lanes(fp2, x);
  out = inverse;
  fp2.base.replace(out.re, zeros, fp2.base.zero());  // what stood in was 1, so im is 0 already
}

}  // namespace detail

template <class Extension, class Element, class Invert>
void single(Extension& fp2, std::size_t n, const Complex<Element>* in, Complex<Element>* out,
            Invert invert) {
  for (std::size_t k = 0; k < n; ++k) {
    detail::invert_one(fp2, out[k], in[k], invert);
  }
}

// Inverts the product of all, and multiplies that by all but one. `scratch` holds n elements.
template <class Extension, class Element, class Invert>
void quadratic(Extension& fp2, std::size_t n, const Complex<Element>* in, Complex<Element>* out,
               Complex<Element>* scratch, Invert invert) {
  if (n == 0) {
    return;
  }
  for (std::size_t k = 0; k < n; ++k) {
    detail::guard_zeros(fp2, scratch[k], in[k]);
  }
  Complex<Element> all = scratch[0];
  for (std::size_t k = 1; k < n; ++k) {
    fp2.multiply(all, all, scratch[k]);
  }
  detail::invert_one(fp2, all, all, invert);
  Complex<Element> inverse;
  for (std::size_t k = 0; k < n; ++k) {
    inverse = all;
    for (std::size_t other = 0; other < n; ++other) {
      if (other != k) {
        fp2.multiply(inverse, inverse, scratch[other]);
      }
    }
    detail::restore_zeros(fp2, out[k], in[k], inverse);
  }
}

// The trick in Fp2. `scratch` holds 2n elements.
template <class Extension, class Element, class Invert>
void montgomery(Extension& fp2, std::size_t n, const Complex<Element>* in, Complex<Element>* out,
                Complex<Element>* scratch, Invert invert) {
  if (n == 0) {
    return;
  }
  using Value = Complex<Element>;
  invert_all(
      fp2, n, scratch, scratch + n,
      [&](std::size_t k) { detail::guard_zeros(fp2, scratch[k], in[k]); },
      [&](Value& inverse, const Value& x) { detail::invert_one(fp2, inverse, x, invert); },
      [&](std::size_t k, const Value& inverse) {
        detail::restore_zeros(fp2, out[k], in[k], inverse);
      });
}

// The trick on the norms, in Fp. Only 0 has norm 0, and its conjugate stays 0 under any scale.
// `scratch` holds 2n elements of Fp.
template <class Extension, class Element, class Invert>
void pb_inv(Extension& fp2, std::size_t n, const Complex<Element>* in, Complex<Element>* out,
            Element* scratch, Invert invert) {
  if (n == 0) {
    return;
  }
  Element* norms = scratch;
  invert_all(
      fp2.base, n, norms, scratch + n,
      [&](std::size_t k) {
        prefetch(in[std::min(k + 1, n - 1)]);
        fp2.norm(norms[k], in[k]);
        fp2.base.replace(norms[k], fp2.base.zero_lanes(norms[k]), fp2.base.one());
      },
      invert,
      [&](std::size_t k, const Element& scale) {
        prefetch(in[k == 0 ? 0 : k - 1]);
        fp2.scale_conjugate(out[k], in[k], scale);
      });
}

}  // namespace pqbatch::inversion
