// Each form of limbs, and the kernels on it, behind plain functions.
#pragma once

#include "schemes/x25519/batch.h"
#include "schemes/x25519/limbs_halves.h"
#include "schemes/x25519/limbs_ifma.h"
#include "tests/native/batching/cases.h"

namespace pqbatch::x25519 {

// A value is an array of limbs here, and is the same in every lane.
struct Parts {
  Kernels kernels;
  std::size_t limbs;
  // The most that a product's even and odd limbs can be, by the form's comment.
  Word largest[2];
  // (a - b) (c + d), (a - b) (c - d), (a - b)^2 and a24 (a - b), one after another.
  void (*products)(const Word* a, const Word* b, const Word* c, const Word* d, Word* out);
  Number (*number)(const Word* a);
};

template <class Isa, class Limbs>
class PartFunctions {
  using F = Field<Limbs>;
  using Element = typename F::Element;

  static Element element(const Word* a) {
    return Element::of([&](std::size_t i) { return typename F::Lanes{} + a[i]; });
  }

  static void products(const Word* a, const Word* b, const Word* c, const Word* d, Word* out) {
    const typename F::Factor left = element(a) - element(b);
    const Element results[] = {left * (element(c) + element(d)), left * (element(c) - element(d)),
                               F::square(left), F::scale(left, kA24)};
    for (const Element& result : results) {
      for (const auto& limb : result.limbs) {
        *out++ = load<Word>(&limb);
      }
    }
  }

  static Number number(const Word* a) {
    Number lanes[F::kLanes];
    F::to_numbers(lanes, element(a));
    return lanes[F::kLanes - 1];
  }

 public:
  static constexpr Parts with_largest(Word even, Word odd) {
    return {Batch<Isa, Limbs>::kernels(), Limbs::kCount, {even, odd}, products, number};
  }
};

template <class Isa>
constexpr Parts kWords =
    PartFunctions<Isa, WordLimbs<Isa>>::with_largest(kLow51 + (1 << 18), kLow51 + (1 << 18));
template <class Isa>
constexpr Parts kHalves = PartFunctions<Isa, HalfLimbs<Isa>>::with_largest(
    Word{1001} * (1 << 26) / 1000, Word{1001} * (1 << 25) / 1000);
template <class Isa>
constexpr Parts kIfma =
    PartFunctions<Isa, IfmaLimbs<Isa>>::with_largest((Word{267} << 52) - 1, (Word{267} << 52) - 1);

}  // namespace pqbatch::x25519
