// High and low bits, and the hints that let a verifier find the signer's high bits (FIPS 204,
// Algorithms 20, 21 and 36 to 40).
//
// A signature lists the places of its hints in omega bytes, polynomial after polynomial. Then come
// k bytes, of which byte i says where the list of polynomial i ends.
#pragma once

#include "schemes/mldsa/field.h"

namespace pqbatch::mldsa {

// Bit n % 64 of word n / 64 is the hint of coefficient n.
struct HintBits {
  std::uint64_t words[kDegree / 64];
};

template <class Isa>
class Hints {
  using P = WidePoly<Isa>;
  using V = typename P::V;
  using Signed = typename Field<Isa>::Signed;

 public:
  // Decompose, of a w in [-q, 2q). It becomes its low part. Constant time.
  static PQBATCH_NOINLINE void decompose(Intervals intervals, P& w, Poly<Isa>& w1) {
    const Field<Isa> field;
    const auto split = [&](V& r) {
      r = field.canonical(r);
      const V high = ((r + (intervals.gamma2 - 1)) >> Intervals::kTwos) * intervals.reciprocal >>
                     Intervals::kShift;
      // The last interval is the first again, one lower, since q is 1 modulo 2 gamma2.
      const V wraps = V(high == intervals.parts);
      r = r - high * (2 * intervals.gamma2) + wraps;
      return high & ~wraps;
    };
    for (std::size_t v = 0; v < Poly<Isa>::kVectors; ++v) {
      w1.vectors[v] = narrowed<Isa>(split(w.vectors[2 * v]), split(w.vectors[2 * v + 1]));
    }
  }

  // MakeHint: where adding an error to w changes its high part w1. `low` is the sum of that error
  // and w's low part, and is less than 2 gamma2 in size. Returns how many. Constant time.
  static PQBATCH_NOINLINE unsigned make(const Params& p, const P& low, const P& w1,
                                        HintBits& bits) {
    const auto gamma2 = static_cast<std::int32_t>(p.gamma2());
    // An interval is (-gamma2, gamma2], but that the first also has -gamma2.
    const auto leaves = [&](std::size_t v) {
      const auto r0 = Signed(low.vectors[v]);
      return V((r0 > gamma2) | (r0 + (w1.vectors[v] != 0) < -gamma2));
    };
    typename Poly<Isa>::V counts{};
    for (std::size_t v = 0; v < Poly<Isa>::kVectors; ++v) {
      const auto hints = narrowed<Isa>(leaves(2 * v), leaves(2 * v + 1));
      const auto signs = Isa::signs(hints);
      store(reinterpret_cast<std::uint8_t*>(bits.words) + v * sizeof signs, signs);
      counts -= hints;
    }
    unsigned count = 0;
    for (std::size_t lane = 0; lane < Poly<Isa>::kLanes; ++lane) {
      count += counts[lane];
    }
    return count;
  }

  // HintBitPack, of at most omega hints.
  static PQBATCH_NOINLINE void pack_vartime(const Params& p, const HintBits* bits,
                                            std::uint8_t* hints) {
    std::memset(hints, 0, p.omega);
    std::uint8_t end = 0;
    for (std::size_t i = 0; i < p.k; ++i) {
      for (std::size_t word = 0; word < kDegree / 64; ++word) {
        for (std::uint64_t rest = bits[i].words[word]; rest != 0; rest &= rest - 1) {
          hints[end++] = 64 * word + __builtin_ctzll(rest);
        }
      }
      hints[p.omega + i] = end;
    }
  }

  // The tests of HintBitUnpack, which leave one way to write a set of hints.
  static PQBATCH_NOINLINE bool are_canonical_vartime(const Params& p, const std::uint8_t* hints) {
    std::size_t start = 0;
    for (std::size_t i = 0; i < p.k; ++i) {
      const std::size_t end = hints[p.omega + i];
      if (end < start || end > p.omega) {
        return false;
      }
      for (std::size_t n = start + 1; n < end; ++n) {
        if (hints[n - 1] >= hints[n]) {
          return false;
        }
      }
      start = end;
    }
    unsigned padding = 0;
    for (std::size_t n = start; n < p.omega; ++n) {
      padding |= hints[n];
    }
    return padding == 0;
  }

  // UseHint on polynomial i, whose parts are from `decompose`. The hints are canonical.
  static PQBATCH_INLINE void use_vartime(const Params& p, const std::uint8_t* hints, std::size_t i,
                                         const P& w0, Poly<Isa>& w1) {
    const auto* const lows = reinterpret_cast<const std::uint8_t*>(w0.vectors);
    auto* const highs = reinterpret_cast<std::uint8_t*>(w1.vectors);
    const unsigned parts = p.intervals.parts;
    const std::size_t end = hints[p.omega + i];
    for (std::size_t n = i == 0 ? 0 : hints[p.omega + i - 1]; n < end; ++n) {
      const std::size_t place = hints[n];
      const unsigned step = load<std::int32_t>(lows + 4 * place) > 0 ? 1 : parts - 1;
      const unsigned high = load<std::uint16_t>(highs + 2 * place) + step;
      store(highs + 2 * place, static_cast<std::uint16_t>(high < parts ? high : high - parts));
    }
  }
};

}  // namespace pqbatch::mldsa
