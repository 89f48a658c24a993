// The divisions of a batch, put off until all of them can share one inversion.
#pragma once

#include <vector>

#include "schemes/sidh/field/inverter.h"
#include "schemes/sidh/isogeny/curve.h"

namespace pqbatch::sidh {

// Call set for each group, divide once, then get. Threads may set or get different groups.
// The Count fractions of an item are always put over one denominator; if that is 0, so are they.
template <class Field, std::size_t Count>
class Quotients {
 public:
  PQBATCH_NOINLINE Quotients(std::size_t most_groups, const Options& options)
      : numerators_(Count * most_groups),
        inverses_(most_groups),
        scratch_(2 * most_groups),
        inverter_(options.inversion),
        batched_(options.method != Method::kSingle) {}

  PQBATCH_NOINLINE void set(std::size_t group, const Fraction<Field> (&fractions)[Count]) {
    Fp2<Field>* const numerators = &numerators_[Count * group];
    numerators[0] = fractions[0].x;
    Fp2<Field> denominator = fractions[0].z;
    for (std::size_t k = 1; k < Count; ++k) {
      for (std::size_t earlier = 0; earlier < k; ++earlier) {
        multiply(numerators[earlier], numerators[earlier], fractions[k].z);
      }
      multiply(numerators[k], fractions[k].x, denominator);
      multiply(denominator, denominator, fractions[k].z);
    }
    inverses_[group] = denominator;
  }

  PQBATCH_NOINLINE void divide(std::size_t groups) {
    LazyExtension<Field> fp2;
    if (batched_) {
      inversion::pb_inv(fp2, groups, inverses_.data(), inverses_.data(), scratch_.data(),
                        [this](Element& r, const Element& a) { inverter_.whole_group(r, a); });
    } else {
      inversion::single(fp2, groups, inverses_.data(), inverses_.data(),
                        [this](Element& r, const Element& a) { inverter_.each_lane(r, a); });
    }
  }

  Fp2<Field> get(std::size_t group, std::size_t k = 0) const {
    return numerators_[Count * group + k] * Fp2<Field>{inverses_[group]};
  }

 private:
  using Element = typename Field::Element;

  std::vector<Fp2<Field>> numerators_;
  std::vector<Complex<Element>> inverses_;  // the denominators, until divide
  std::vector<Element> scratch_;
  Inverter<Field> inverter_;
  bool batched_;
};

}  // namespace pqbatch::sidh
