// The arithmetic and the sampler of each backend behind plain functions.
#pragma once

#include "batching/arithmetic/backends.h"
#include "schemes/mlkem/hashes.h"
#include "schemes/mlkem/ntt.h"
#include "tests/native/batching/cases.h"

namespace pqbatch::mlkem {

// A polynomial is 256 std::int16_t here.
struct Parts {
  using InPlace = void (*)(std::int16_t* poly);

  InPlace canonical;
  struct Width {
    unsigned d;
    InPlace compress;
    InPlace decompress;
  } widths[5];

  // `row` is in the NTT's domain, and `vector` and the result are not. The result comes k times,
  // since so many are transformed side by side.
  void (*multiply)(std::size_t k, const std::int16_t* row, const std::int16_t* vector,
                   std::int16_t* out);
  InPlace backward;
  int product_bound;
  int backward_bound;

  std::size_t (*keep_below_q)(const std::uint8_t* bytes, std::size_t blocks, std::uint8_t* out);
};

template <class Backend>
class PartFunctions {
  using Isa = typename Backend::Isa;
  using F = Field<Isa>;
  using N = Ntt<Isa>;

  template <auto Function>
  static void each(std::int16_t* coeffs) {
    const F field;
    for (std::size_t i = 0; i < kDegree; i += F::kLanes) {
      store(coeffs + i, (field.*Function)(load<typename F::V>(coeffs + i)));
    }
  }

  static void multiply(std::size_t k, const std::int16_t* row, const std::int16_t* vector,
                       std::int16_t* out) {
    Poly<Isa> a[kMaxRank];
    const Poly<Isa>* const entries[] = {a, a + 1, a + 2, a + 3};
    typename N::Operand b[kMaxRank];
    Poly<Isa> polys[kMaxRank];
    std::memcpy(a, row, k * sizeof(Poly<Isa>));
    std::memcpy(polys, vector, k * sizeof(Poly<Isa>));
    N::forward(polys, k);
    for (std::size_t j = 0; j < k; ++j) {
      N::template prepare<N::kOneOver128>(polys[j], b[j]);
    }
    for (std::size_t j = 0; j < k; ++j) {
      N::dot(k, entries, b, polys[j]);
    }
    N::backward(polys, k);
    std::memcpy(out, polys, k * sizeof(Poly<Isa>));
  }

  static void backward(std::int16_t* coeffs) {
    auto poly = load<Poly<Isa>>(coeffs);
    N::backward(&poly, 1);
    store(coeffs, poly);
  }

  template <unsigned D>
  static constexpr Parts::Width kWidth = {D, each<&F::template compress<D>>,
                                          each<&F::template decompress<D>>};

 public:
  static constexpr Parts kParts = {each<&F::canonical>,
                                   {kWidth<1>, kWidth<4>, kWidth<5>, kWidth<10>, kWidth<11>},
                                   multiply,
                                   backward,
                                   N::kProductBound,
                                   N::kBackwardBound,
                                   Backend::template Rejection<EntryCandidates>::keep_vartime};
};

}  // namespace pqbatch::mlkem
