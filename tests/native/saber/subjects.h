// The codec and the multiplier of each backend behind plain functions.
#pragma once

#include "schemes/saber/backends.h"
#include "schemes/saber/kernels.h"
#include "tests/native/batching/cases.h"

namespace pqbatch::saber {

// A polynomial is 256 std::int16_t here.
struct Policies {
  struct Codec {
    unsigned width;
    void (*unpack)(const std::uint8_t* bytes, std::int16_t* poly);
    void (*pack)(const std::int16_t* poly, std::uint8_t* bytes);
  } codecs[7];

  // Takes rank + 1 rows, as encryption does.
  struct Multiplier {
    std::size_t rank;
    int max_secret;
    void (*multiply)(const std::int16_t* matrix, const std::int16_t* vector, std::int16_t* out);
  } multipliers[3];
};

template <class Backend>
class PolicyFunctions {
  using P = Poly<typename Backend::Isa>;
  using Codec = typename Backend::Codec;
  using Multiplier = typename Backend::Multiplier;

  template <unsigned Width>
  static void unpack(const std::uint8_t* bytes, std::int16_t* coeffs) {
    P poly;
    Codec::template unpack<Width>(bytes, poly);
    store(coeffs, poly);
  }

  template <unsigned Width>
  static void pack(const std::int16_t* coeffs, std::uint8_t* bytes) {
    Codec::template pack<Width>(load<P>(coeffs), bytes);
  }

  template <std::size_t Rank>
  static void multiply(const std::int16_t* matrix, const std::int16_t* vector, std::int16_t* out) {
    typename Multiplier::Operand a[Rank + 1][Rank];
    typename Multiplier::SecretOperand s[Rank];
    typename Multiplier::Product products[Rank + 1];
    for (std::size_t j = 0; j < Rank; ++j) {
      Multiplier::transform(load<P>(vector + j * kDegree), s[j]);
      for (std::size_t i = 0; i <= Rank; ++i) {
        Multiplier::transform(load<P>(matrix + (i * Rank + j) * kDegree), a[i][j]);
      }
    }
    Multiplier::multiply(a, s, products);
    for (std::size_t i = 0; i <= Rank; ++i) {
      P poly;
      Multiplier::recover(products[i], poly);
      store(out + i * kDegree, poly);
    }
  }

  template <unsigned Width>
  static constexpr Policies::Codec kCodec = {Width, unpack<Width>, pack<Width>};
  template <class Set>
  static constexpr Policies::Multiplier kMultiplier = {Set::kRank, Set::kMu / 2,
                                                       multiply<Set::kRank>};

 public:
  static constexpr Policies kPolicies = {
      {kCodec<1>, kCodec<3>, kCodec<4>, kCodec<6>, kCodec<8>, kCodec<10>, kCodec<13>},
      {kMultiplier<LightSaber>, kMultiplier<Saber>, kMultiplier<FireSaber>}};
};

}  // namespace pqbatch::saber
