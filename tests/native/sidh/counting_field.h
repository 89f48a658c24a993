// A field that counts the operations asked of it. One on a group of lanes counts once.
#pragma once

#include <cstddef>

namespace pqbatch {

struct OperationCounts {
  std::size_t products = 0;
  std::size_t squares = 0;
  std::size_t sums = 0;  // differences too
  std::size_t negations = 0;
  std::size_t inversions = 0;
};

template <class Field>
struct CountingField : Field {
  using Element = typename Field::Element;

  void multiply(Element& r, const Element& a, const Element& b) {
    ++counts.products;
    Field::multiply(r, a, b);
  }

  void square(Element& r, const Element& a) {
    ++counts.squares;
    Field::square(r, a);
  }

  void add(Element& r, const Element& a, const Element& b) {
    ++counts.sums;
    Field::add(r, a, b);
  }

  void subtract(Element& r, const Element& a, const Element& b) {
    ++counts.sums;
    Field::subtract(r, a, b);
  }

  void negate(Element& r, const Element& a) {
    ++counts.negations;
    Field::negate(r, a);
  }

  // The same inversion, counted.
  template <class Invert>
  auto counted(Invert invert) {
    return [this, invert](Element& r, const Element& a) {
      ++counts.inversions;
      invert(r, a);
    };
  }

  OperationCounts counts;
};

}  // namespace pqbatch
