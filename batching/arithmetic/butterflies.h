// The order of an NTT's butterflies on a polynomial in registers, whatever its modulus.
//
// The transform splits the polynomial until each 32-bit word is a residue, so it has seven layers
// for 16-bit coefficients and eight for 32-bit ones. Both domains keep the standards' order.
#pragma once

#include "batching/arithmetic/poly.h"

namespace pqbatch {

constexpr std::size_t kButterflies = kDegree / 2;  // in a layer

// How far apart the two coefficients of a butterfly are.
PQBATCH_INLINE constexpr std::size_t distance_in(std::size_t layer) {
  return kButterflies >> layer;
}

// There are two passes, each of which keeps Held vectors in registers. The first has the layers
// that lie among vectors spread evenly over the polynomial, and the second has the rest, on
// neighbours. Count polynomials go through them side by side, and hide each other's latency.
//
// A Direction does the arithmetic. `zeta<Layer>(n)` gives the factors of the butterflies from
// number n of the layer on, and `butterflies<Layer>(a, b, zeta)` does a vector of them.
template <class P, std::size_t Held, std::size_t Count = 1>
class Butterflies {
  using V = typename P::V;
  static constexpr std::size_t kLanesInWord = 4 * P::kLanes / sizeof(V);
  static constexpr std::size_t kSplit = __builtin_ctz(Held);

 public:
  static constexpr std::size_t kLayers = __builtin_ctz(kDegree / kLanesInWord);

  // Each is of Count polynomials in an array. `in` may be `out`.
  template <class Direction>
  static PQBATCH_INLINE void forward(const P* in, P* out) {
    pass<Direction, true, 0, kSplit>(in, out);
    pass<Direction, true, kSplit, kLayers>(out, out);
  }

  template <class Direction>
  static PQBATCH_INLINE void backward(P* polys) {
    pass<Direction, false, kSplit, kLayers>(polys, polys);
    pass<Direction, false, 0, kSplit>(polys, polys);
  }

 private:
  template <class Direction, bool Rises, std::size_t FirstLayer, std::size_t EndLayer>
  static PQBATCH_INLINE void pass(const P* in, P* out) {
    constexpr std::size_t kRuns = P::kVectors / Held;
    constexpr std::size_t kStride = FirstLayer == 0 ? kRuns : 1;
    const Direction direction{};
    PQBATCH_NO_UNROLL
    for (std::size_t run = 0; run < kRuns; ++run) {
      const std::size_t first = FirstLayer == 0 ? run : run * Held;
      V held[Count * Held];
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Count * Held; ++i) {
        held[i] = (in[i / Held].vectors + first)[i % Held * kStride];
      }
      const std::size_t first_butterfly = FirstLayer == 0 ? 0 : first * P::kLanes / 2;
      layers<Rises, FirstLayer, kStride * P::kLanes>(
          direction, held, first_butterfly, std::make_index_sequence<EndLayer - FirstLayer>{});
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Count * Held; ++i) {
        (out[i / Held].vectors + first)[i % Held * kStride] = held[i];
      }
    }
  }

  template <bool Rises, std::size_t First, std::size_t Spacing, class Direction, std::size_t... I>
  static PQBATCH_INLINE void layers(const Direction& direction, V (&held)[Count * Held],
                                    std::size_t first_butterfly,
                                    std::index_sequence<I...> /*layers*/) {
    constexpr std::size_t kLast = First + sizeof...(I) - 1;
    (layer<Rises, Rises ? First + I : kLast - I, Spacing>(direction, held, first_butterfly), ...);
  }

  // The held vectors start Spacing coefficients apart.
  template <bool Rises, std::size_t Layer, std::size_t Spacing, class Direction>
  static PQBATCH_INLINE void layer(const Direction& direction, V (&held)[Count * Held],
                                   std::size_t first_butterfly) {
    constexpr std::size_t kApart = distance_in(Layer) > Spacing ? distance_in(Layer) / Spacing : 1;
    PQBATCH_UNROLL
    for (std::size_t block = 0; block < Held; block += 2 * kApart) {
      const auto zeta = direction.template zeta<Layer>(first_butterfly + block * Spacing / 2);
      PQBATCH_UNROLL
      for (std::size_t n = 0; n < Count * kApart; ++n) {
        const std::size_t i = n / kApart * Held + block + n % kApart;
        V& a = held[i];
        V& b = held[i + kApart];
        if constexpr (Rises) {
          face<Layer>(a, b);
        } else if constexpr (Layer == kLayers - 1) {
          rearrange_words<EveryOther>(a, b);
        }
        direction.template butterflies<Layer>(a, b, zeta);
        if constexpr (!Rises) {
          face<Layer>(a, b);
        } else if constexpr (Layer == kLayers - 1) {
          rearrange_words<Zip>(a, b);
        }
      }
    }
  }

  // Where a butterfly lies within a vector, two neighbours exchange blocks, so that one has all the
  // upper coefficients. In the last layer, they hold the even and the odd words.
  template <std::size_t Layer>
  static PQBATCH_INLINE void face(V& a, V& b) {
    if constexpr (distance_in(Layer) < P::kLanes) {
      exchange<std::uint32_t, distance_in(Layer) / kLanesInWord>(a, b);
    }
  }

  template <std::size_t Half>
  struct Zip {
    static constexpr std::size_t source(std::size_t i, std::size_t lanes) {
      return (Half * lanes + i) / 2 + i % 2 * lanes;
    }
  };

  template <template <std::size_t> class Pattern>
  static PQBATCH_INLINE void rearrange_words(V& a, V& b) {
    const V first = shuffle<std::uint32_t, Pattern<0>>(a, b);
    b = shuffle<std::uint32_t, Pattern<1>>(a, b);
    a = first;
  }
};

}  // namespace pqbatch
