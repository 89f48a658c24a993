// Fp on GMP's mpz, as an outside baseline: plain residues in [0, p), and variable time throughout.
#pragma once

#include <gmpxx.h>

#include "schemes/sidh/field/inverter.h"

namespace pqbatch::sidh {

template <class P>
class GmpField {
 public:
  using Prime = P;
  using Number = typename Prime::Number;
  using Element = mpz_class;
  static constexpr std::size_t kLanes = 1;
  static constexpr bool kLazy = false;

  const Element& zero() const { return zero_; }
  const Element& one() const { return one_; }

  void multiply(Element& r, const Element& a, const Element& b) {
    wide_ = a * b;
    r = wide_ % modulus_;
  }

  void square(Element& r, const Element& a) { multiply(r, a, a); }

  void add(Element& r, const Element& a, const Element& b) const {
    r = a + b;
    if (r >= modulus_) {
      r -= modulus_;
    }
  }

  void subtract(Element& r, const Element& a, const Element& b) const {
    r = a - b;
    if (r < 0) {
      r += modulus_;
    }
  }

  void negate(Element& r, const Element& a) const { subtract(r, zero_, a); }

  static LaneMask zero_lanes(const Element& a) { return static_cast<LaneMask>(a == 0); }

  static void replace(Element& r, LaneMask lanes, const Element& a) {
    if (lanes != 0) {
      r = a;
    }
  }

  static void from_integers(Element& r, const Number (&lanes)[1]) {
    r = imported(lanes[0]) % imported(Prime::kValue);
  }

  static void to_integers(Number (&lanes)[1], const Element& a) {
    lanes[0] = {};
    mpz_export(lanes[0].words, nullptr, -1, sizeof(Word), 0, 0, a.get_mpz_t());
  }

  static Element imported(const Number& number) {
    Element value;
    mpz_import(value.get_mpz_t(), Prime::kWords, -1, sizeof(Word), 0, 0, number.words);
    return value;
  }

 private:
  Element modulus_ = imported(Prime::kValue);
  Element zero_ = 0;
  Element one_ = 1;
  Element wide_;
};

template <class Prime>
class Inverter<GmpField<Prime>> {
 public:
  explicit Inverter(Inversion /*method*/) {}

  void each_lane(mpz_class& r, const mpz_class& x) const {
    if (mpz_invert(r.get_mpz_t(), x.get_mpz_t(), modulus_.get_mpz_t()) == 0) {
      r = 0;
    }
  }

  void whole_group(mpz_class& r, const mpz_class& x) const { each_lane(r, x); }

 private:
  mpz_class modulus_ = GmpField<Prime>::imported(Prime::kValue);
};

template <class Prime>
using FieldOf = GmpField<Prime>;

}  // namespace pqbatch::sidh
