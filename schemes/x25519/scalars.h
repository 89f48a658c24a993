// A scalar for each lane. Constant time.
#pragma once

#include "batching/base/vector.h"
#include "schemes/x25519/radix_51.h"

namespace pqbatch::x25519 {

// decodeScalar25519 of RFC 7748: 2^254 plus a multiple of 8 below that.
PQBATCH_INLINE Number decode_scalar(const std::uint8_t* bytes) {
  auto k = load<Number>(bytes);
  k.words[0] &= ~Word{7};
  k.words[3] = (k.words[3] & ~Word{0} >> 1) | Word{1} << 62;
  return k;
}

// decodeUCoordinate: it ignores the top bit, and takes a number from p up as it is.
PQBATCH_INLINE Number decode_u(const std::uint8_t* bytes) {
  auto u = load<Number>(bytes);
  u.words[3] &= ~Word{0} >> 1;
  return u;
}

template <class Lanes>
class Scalars {
 public:
  // Lane i is value_of(i).
  template <class ValueOf>
  PQBATCH_INLINE void fill(ValueOf value_of) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const Number value = value_of(lane);
      for (std::size_t w = 0; w < 4; ++w) {
        words_[w][lane] = value.words[w];
      }
    }
  }

  // The bits from `first` to the end of its word.
  PQBATCH_INLINE Lanes from_bit(std::size_t first) const {
    return load<Lanes>(words_[first / 64]) >> first % 64;
  }

 private:
  static constexpr std::size_t kLanes = kLanesIn<Lanes>;

  Word words_[4][kLanes];
};

}  // namespace pqbatch::x25519
