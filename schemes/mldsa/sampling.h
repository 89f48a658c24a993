// The loops of ML-DSA's rejection samplers (FIPS 204, Algorithms 29 to 31). Each takes what a
// sponge has given so far, and goes on from where it was when it is given more.
#pragma once

#include "batching/arithmetic/rejection.h"
#include "batching/keccak/sponge.h"
#include "schemes/mldsa/encoding.h"

namespace pqbatch::mldsa {

// RejNTTPoly. Variable time: its input must be public.
template <class Isa>
class UniformSampler {
 public:
  // Fewer than one entry in 2^130 needs more.
  static constexpr std::size_t kUsualBlocks = 5;

  // Returns how many coefficients the entry has now. `length` is a multiple of 3.
  //
  // One candidate in 1,000 is dropped. So a run of them is copied whole, and is gone through
  // singly only if it turns out to hold such a one.
  static PQBATCH_NOINLINE std::size_t sample_vartime(const std::uint8_t* bytes, std::size_t length,
                                                     std::size_t kept, WidePoly<Isa>& entry) {
    auto* const out = reinterpret_cast<std::uint8_t*>(entry.vectors);
    for (std::size_t at = 0; kept < kDegree && at < length; at += 3) {
      while (Isa::kSelectsBytes && kept + kRun <= kDegree && at + 3 * kRun <= length &&
             copy_run(bytes + at, out + 4 * kept)) {
        kept += kRun;
        at += 3 * kRun;
      }
      for (; kept < kDegree && at < length; at += 3, ++kept) {
        const std::uint32_t candidate =
            (load<std::uint16_t>(bytes + at) | bytes[at + 2] << 16U) & kMask;
        if (candidate >= kQ) {
          break;
        }
        store(out + 4 * kept, candidate);
      }
    }
    return kept;
  }

 private:
  using V = typename WidePoly<Isa>::V;
  static constexpr std::size_t kRun = 32;
  static constexpr std::uint32_t kMask = (1U << kCoeffBits) - 1;

  static PQBATCH_INLINE bool copy_run(const std::uint8_t* bytes, std::uint8_t* out) {
    Limit<Isa> limit(kQ);
    WideCodec<Isa>::template read<24, kRun>(bytes, [&](std::size_t v, V fields) {
      limit.see(fields & kMask);
      store(out + v * sizeof(V), fields & kMask);
    });
    return !limit.is_reached();
  }
};

// RejBoundedPoly. Its time depends on which half bytes it drops, and not on those that it keeps.
template <class Backend>
class SecretSampler {
  using Isa = typename Backend::Isa;

 public:
  template <unsigned Limit>
  using HalfBytes = Candidates<4, Limit, kShake256.rate, true>;

  PQBATCH_INLINE void start() { kept_ = 0; }

  // Takes a block. Once that completes the polynomial, it packs it and returns true.
  PQBATCH_NOINLINE bool sample(const Params& p, const std::uint8_t* block, std::uint8_t* packed) {
    const auto keep = p.eta == 2 ? Backend::template Rejection<HalfBytes<15>>::keep_vartime
                                 : Backend::template Rejection<HalfBytes<9>>::keep_vartime;
    kept_ += keep(block, 1, reinterpret_cast<std::uint8_t*>(&half_bytes_) + 2 * kept_);
    if (kept_ < kDegree) {
      return false;
    }
    if (p.eta == 2) {
      for (auto& b : half_bytes_.poly.vectors) {
        b -= 5 * (13 * b >> 6);  // b mod 5, for b < 15
      }
    }
    Encoding<Backend>::pack_s(p, half_bytes_.poly, packed);
    return true;
  }

 private:
  struct {
    Poly<Isa> poly;
    std::uint16_t excess[HalfBytes<9>::kInBlock + kRejectionSlack];
  } half_bytes_;
  std::size_t kept_;
};

// SampleInBall. Variable time: its input must be public.
template <class Isa>
class ChallengeSampler {
 public:
  PQBATCH_INLINE void start() { next_ = 0; }

  // Takes a block, and returns whether that completes the challenge.
  PQBATCH_NOINLINE bool sample_vartime(const Params& p, const std::uint8_t* block,
                                       WidePoly<Isa>& c) {
    std::size_t at = 0;
    if (next_ == 0) {
      signs_ = load<std::uint64_t>(block);
      at = sizeof signs_;
      next_ = kDegree - p.tau;
      PQBATCH_UNROLL
      for (auto& vector : c.vectors) {
        vector = typename WidePoly<Isa>::V{};
      }
    }
    auto* const coeffs = reinterpret_cast<std::uint8_t*>(c.vectors);
    std::uint64_t signs = signs_;
    std::size_t i = next_;
    for (; i < kDegree && at < kShake256.rate; ++at) {
      const std::size_t j = block[at];
      if (j <= i) {
        store(coeffs + 4 * i++, load<std::int32_t>(coeffs + 4 * j));
        store(coeffs + 4 * j, 1 - 2 * static_cast<std::int32_t>(signs & 1U));
        signs >>= 1U;
      }
    }
    signs_ = signs;
    next_ = i;
    return i == kDegree;
  }

 private:
  std::uint64_t signs_;
  std::size_t next_;  // i of the algorithm, or 0 before the first block
};

}  // namespace pqbatch::mldsa
