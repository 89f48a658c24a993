// Turns fractions x/z into their bytes, with one inversion for all of them. Constant time.
#pragma once

#include "batching/arithmetic/inversion.h"
#include "batching/base/wipe.h"
#include "batching/integers/divsteps.h"
#include "schemes/x25519/field.h"
#include "schemes/x25519/limbs_words.h"

namespace pqbatch::x25519 {

// The trick's four products for a fraction are few beside a ladder's 2,300, so they take no lanes.
template <class Isa, std::size_t Most>
class Quotients {
  using F = Field<WordLimbs<Isa>>;
  using Element = typename F::Element;

 public:
  // As in RFC 7748, x/0 is 0. It goes in as 0/1, and so leaves the others' inverses right.
  PQBATCH_NOINLINE void add(Number x, Number z, std::uint8_t* out) {
    const Word is_infinity = 0 - is_zero(z.words[0] | z.words[1] | z.words[2] | z.words[3]);
    x.replace(is_infinity, {}, x);
    z.replace(is_infinity, {{1}}, z);
    x_[count_] = element(x);
    z_[count_] = element(z);
    out_[count_++] = out;
  }

  // Writes those that were added, of which there is at least one, and forgets them.
  PQBATCH_NOINLINE void write() {
    inversion::invert_all(
        *this, count_, z_, products_, [](std::size_t /*k*/) {},
        [](Element& inverse, const Element& product) {
          inverse = element(Divsteps<P25519, Isa>::invert(canonical(product.limbs)));
        },
        [&](std::size_t k, const Element& inverse) {
          multiply(x_[k], x_[k], inverse);
          store(out_[k], canonical(x_[k].limbs));
        });
    for (Element* const secrets : {x_, z_, products_}) {
      wipe(secrets, count_);
    }
    count_ = 0;
  }

  static PQBATCH_NOINLINE void multiply(Element& r, const Element& a, const Element& b) {
    r = a * b;
  }

 private:
  static PQBATCH_INLINE Element element(const Number& n) {
    return F::from_numbers([&](std::size_t /*lane*/) { return n; });
  }

  Element x_[Most];
  Element z_[Most];
  Element products_[Most];
  std::uint8_t* out_[Most];
  std::size_t count_ = 0;
};

}  // namespace pqbatch::x25519
