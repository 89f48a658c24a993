// The compression functions of SHA-256 and SHA-512 (FIPS 180-4), over any word type: an unsigned
// integer, or a vector of them holding independent hashes. Constant time.
// Free of vector types and of tables in memory, so that device code can use it too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "batching/base/inline.h"

namespace pqbatch::sha2 {

constexpr std::size_t kStateWords = 8;
constexpr std::size_t kBlockWords = 16;

// Section 4.2.3: the first 64 bits of the fractional parts of the cube roots of the primes.
constexpr std::uint64_t kCubeRoots[] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817};

// Section 5.3.5: the same for square roots.
constexpr std::uint64_t kSquareRoots[] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};

// The distances of sections 4.1.2 and 4.1.3. The third of a small sigma is a shift.
struct Sha256 {
  using Scalar = std::uint32_t;
  static constexpr std::size_t kRounds = 64;
  static constexpr unsigned kBigSigma[2][3] = {{2, 13, 22}, {6, 11, 25}};
  static constexpr unsigned kSmallSigma[2][3] = {{7, 18, 3}, {17, 19, 10}};
};

struct Sha512 {
  using Scalar = std::uint64_t;
  static constexpr std::size_t kRounds = 80;
  static constexpr unsigned kBigSigma[2][3] = {{28, 34, 39}, {14, 18, 41}};
  static constexpr unsigned kSmallSigma[2][3] = {{1, 8, 7}, {19, 61, 6}};
};

template <class Sha>
constexpr unsigned kWordBits = 8 * sizeof(typename Sha::Scalar);

// SHA-256's constants are the upper halves of SHA-512's.
template <class Sha, std::size_t T>
constexpr typename Sha::Scalar kRoundConstant = kCubeRoots[T] >> (64 - kWordBits<Sha>);

template <class Sha, std::size_t I>
constexpr typename Sha::Scalar kInitialWord = kSquareRoots[I] >> (64 - kWordBits<Sha>);

// The parts of a round whose best form depends on the machine. These suit one with immediate
// operands, rotations and three-input logic; another passes its own.
struct PlainParts {
  // How many rounds before its use a word of the schedule is made; below 16.
  static constexpr std::size_t kLead = 0;

  // A sum of round T. A machine may hold the compiler to the order in which they are written.
  template <std::size_t T, class Word>
  static PQBATCH_INLINE Word sum(Word x, Word y) {
    return x + y;
  }

  template <class Sha, std::size_t T>
  PQBATCH_INLINE typename Sha::Scalar constant() const {
    return kRoundConstant<Sha, T>;
  }

  template <class Sha, unsigned Bits, class Word>
  static PQBATCH_INLINE Word rotate_right(Word x) {
    return (x >> Bits) | (x << (kWordBits<Sha> - Bits));
  }

  template <class Word>
  static PQBATCH_INLINE Word majority(Word x, Word y, Word z) {
    return (x & y) | (z & (x | y));
  }
};

// NOLINTBEGIN(misc-redundant-expression): it overlooks the distances
template <class Sha, unsigned Which, class Parts = PlainParts, class Word>
PQBATCH_INLINE Word big_sigma(Word x) {
  return Parts::template rotate_right<Sha, Sha::kBigSigma[Which][0]>(x) ^
         Parts::template rotate_right<Sha, Sha::kBigSigma[Which][1]>(x) ^
         Parts::template rotate_right<Sha, Sha::kBigSigma[Which][2]>(x);
}

template <class Sha, unsigned Which, class Parts = PlainParts, class Word>
PQBATCH_INLINE Word small_sigma(Word x) {
  constexpr unsigned kShift = Sha::kSmallSigma[Which][2];
  return Parts::template rotate_right<Sha, Sha::kSmallSigma[Which][0]>(x) ^
         Parts::template rotate_right<Sha, Sha::kSmallSigma[Which][1]>(x) ^ (x >> kShift);
}
// NOLINTEND(misc-redundant-expression)

template <class Word>
PQBATCH_INLINE Word choose(Word x, Word y, Word z) {
  return z ^ (x & (y ^ z));
}

// Round T of sections 6.2.2 and 6.4.2. `w` holds the last 16 words of the schedule. The working
// variables stay where they are in `v`, and their names move down by one place each round.
template <class Sha, std::size_t T, class Word, class Parts>
PQBATCH_INLINE void round(Word* v, Word* w, const Parts& parts) {
  constexpr std::size_t kNew = T + Parts::kLead;
  if constexpr (kNew >= kBlockWords && kNew < Sha::kRounds) {
    w[kNew % 16] = Parts::template sum<T>(
        w[kNew % 16], small_sigma<Sha, 0, Parts>(w[(kNew - 15) % 16]) + w[(kNew - 7) % 16] +
                          small_sigma<Sha, 1, Parts>(w[(kNew - 2) % 16]));
  }
  constexpr std::size_t kA = 8 - T % 8;
  const Word a = v[kA % 8], b = v[(kA + 1) % 8], c = v[(kA + 2) % 8];
  const Word e = v[(kA + 4) % 8], f = v[(kA + 5) % 8], g = v[(kA + 6) % 8];
  Word& d = v[(kA + 3) % 8];
  Word& h = v[(kA + 7) % 8];
  Word t1 = Parts::template sum<T>(h, w[T % 16] + parts.template constant<Sha, T>());
  t1 = Parts::template sum<T>(t1, choose(e, f, g));
  t1 = Parts::template sum<T>(t1, big_sigma<Sha, 1, Parts>(e));
  d += t1;
  h = t1 + Parts::template sum<T>(Parts::majority(a, b, c), big_sigma<Sha, 0, Parts>(a));
}

namespace detail {

template <class Sha, class Word, class Parts, std::size_t... T>
PQBATCH_INLINE void rounds(Word* v, Word* w, const Parts& parts,
                           std::index_sequence<T...> /*rounds*/) {
  (round<Sha, T>(v, w, parts), ...);
}

template <class Sha, class Word, std::size_t... I>
PQBATCH_INLINE void initialize(Word* state, std::index_sequence<I...> /*words*/) {
  ((state[I] = Word{} + kInitialWord<Sha, I>), ...);
}

}  // namespace detail

// Sets the 8 words of `state` to the initial hash value.
template <class Sha, class Word>
PQBATCH_INLINE void initialize(Word* state) {
  detail::initialize<Sha>(state, std::make_index_sequence<kStateWords>{});
}

// Compresses the 16 words of `block` into `state`. It is unrolled in full, so the compiler folds
// constant words, drops unused outputs, and hoists from a loop the rounds that do not change.
template <class Sha, class Word, class Parts = PlainParts>
PQBATCH_INLINE void compress(Word* state, const Word* block, const Parts& parts = {}) {
  Word v[kStateWords];
  Word w[kBlockWords];
  PQBATCH_UNROLL
  for (std::size_t i = 0; i < kStateWords; ++i) {
    v[i] = state[i];
  }
  PQBATCH_UNROLL
  for (std::size_t i = 0; i < kBlockWords; ++i) {
    w[i] = block[i];
  }
  detail::rounds<Sha>(v, w, parts, std::make_index_sequence<Sha::kRounds>{});
  PQBATCH_UNROLL
  for (std::size_t i = 0; i < kStateWords; ++i) {
    state[i] += v[i];
  }
}

}  // namespace pqbatch::sha2
