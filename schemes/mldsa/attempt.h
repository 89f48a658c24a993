// The arithmetic of one attempt at a signature (FIPS 204, Algorithm 7, lines 11 to 33).
//
// Constant time, but for the verdicts of its tests, each of which says why it is public.
#pragma once

#include "batching/base/wipe.h"
#include "schemes/mldsa/encoding.h"
#include "schemes/mldsa/hints.h"
#include "schemes/mldsa/ntt.h"

namespace pqbatch::mldsa {

template <class Isa>
PQBATCH_INLINE bool public_verdict(bool verdict) {
  declassify(&verdict, sizeof verdict);
  return verdict;
}

// A secret key in the NTT's domain.
template <class Backend>
struct SigningKey {
  using Isa = typename Backend::Isa;
  using P = WidePoly<Isa>;

  // c s1 and c s2 are at most beta in size, so one product has room for both.
  static constexpr unsigned kSpacing = 10;
  static_assert(kMaxBeta < 1U << (kSpacing - 1) && (kMaxBeta + 1) << kSpacing < kQ / 2);

  P a[kMaxK * kMaxL];  // by rows
  P s[kMaxK];          // s2 + 2^kSpacing s1
  P t0[kMaxK];

  // All but the matrix. Returns false if s1 or s2 is out of range: the bound beta would not hold,
  // and signatures would give the key away.
  PQBATCH_NOINLINE bool read(const Params& p, const std::uint8_t* sk) {
    unsigned out_of_range = 0;
    for (std::size_t i = 0; i < p.k; ++i) {
      out_of_range += Encoding<Backend>::unpack_s(p, sk + p.s2_in_sk(i), s[i]);
      if (i < p.l) {
        P& s1 = t0[i];  // until that is read
        out_of_range += Encoding<Backend>::unpack_s(p, sk + p.s1_in_sk(i), s1);
        for (std::size_t v = 0; v < P::kVectors; ++v) {
          s[i].vectors[v] += s1.vectors[v] << kSpacing;
        }
      }
      Ntt<Isa>::forward(s[i], s[i]);
      Encoding<Backend>::unpack_t0(sk + p.t0_in_sk(i), t0[i]);
      Ntt<Isa>::forward(t0[i], t0[i]);
    }
    // It is the item's status, and is the same for every key that keygen makes.
    return public_verdict<Isa>(out_of_range == 0);
  }

  PQBATCH_INLINE void wipe_secrets(const Params& p) {
    wipe(s, p.k);
    wipe(t0, p.k);
  }
};

// What an attempt keeps while its hashes run.
template <class Backend>
struct Attempt {
  using P = WidePoly<typename Backend::Isa>;

  P y[kMaxL];   // becomes z
  P w0[kMaxK];  // becomes the low part of w - c s2
  P c;
  std::uint8_t mu_w1[kDigestBytes + kMaxW1Bytes];
  std::uint8_t c_tilde[kMaxCommitmentBytes];

  PQBATCH_INLINE std::uint8_t* w1(const Params& p, std::size_t i) {
    return mu_w1 + kDigestBytes + i * p.w1_bytes();
  }

  PQBATCH_INLINE void wipe_secrets(const Params& p) {
    wipe(y, p.l);
    wipe(w0, p.k);
    wipe(mu_w1);
  }
};

// An object is the scratch memory that attempts take turns in, and wipes it when it goes.
template <class Backend>
class AttemptArithmetic {
  using Isa = typename Backend::Isa;
  using P = WidePoly<Isa>;
  using V = typename P::V;
  using Signed = typename Field<Isa>::Signed;
  using Key = SigningKey<Backend>;

 public:
  explicit AttemptArithmetic(const Params& params) : p_(params) {}
  AttemptArithmetic(const AttemptArithmetic&) = delete;
  AttemptArithmetic& operator=(const AttemptArithmetic&) = delete;
  ~AttemptArithmetic() { wipe(scratch_); }

  // From y: w = A y, in its two parts.
  PQBATCH_NOINLINE void commit(const Key& key, Attempt<Backend>& attempt) {
    for (std::size_t j = 0; j < p_.l; ++j) {
      Ntt<Isa>::forward(attempt.y[j], scratch_.y[j]);
    }
    for (std::size_t i = 0; i < p_.k; ++i) {
      Ntt<Isa>::multiply(p_.l, key.a + i * p_.l, scratch_.y, attempt.w0[i]);
      Hints<Isa>::decompose(p_.intervals, attempt.w0[i], scratch_.w1);
      Encoding<Backend>::pack_w1(p_, scratch_.w1, attempt.w1(p_, i));
    }
  }

  // From c: makes the tests a polynomial at a time, and stops at the first that fails. If none
  // does, it writes the signature and returns true.
  PQBATCH_NOINLINE bool respond(const Key& key, Attempt<Backend>& attempt, std::uint8_t* sig) {
    Ntt<Isa>::forward(attempt.c, attempt.c);
    for (std::size_t i = 0; i < p_.k; ++i) {
      Ntt<Isa>::multiply(1, &attempt.c, &key.s[i], scratch_.product);
      // The bounds leave room for any c s, so each coefficient is as likely to fail with one key as
      // with another. Which polynomial fails is therefore public, though its values are not.
      if (!public_verdict<Isa>(add_secrets(attempt.w0[i], i < p_.l ? &attempt.y[i] : nullptr))) {
        return false;
      }
    }
    // The last two tests see t0, which need not be secret (section 6.1), and a w - c s2 = A z - c t
    // that has passed the tests above, so that anyone who knows t could have made it up.
    if (!public_verdict<Isa>(make_hints(key, attempt))) {
      return false;
    }
    std::memcpy(sig, attempt.c_tilde, p_.commitment_bytes);
    for (std::size_t j = 0; j < p_.l; ++j) {
      Encoding<Backend>::pack_z(p_, attempt.y[j], sig + p_.z_in_sig(j));
    }
    declassify(scratch_.hints, p_.k * sizeof(HintBits));  // they are part of the signature
    Hints<Isa>::pack_vartime(p_, scratch_.hints, sig + p_.hints_in_sig());
    return true;
  }

 private:
  // Takes c s2 from w0 and adds c s1 to any y, and returns whether they are within their bounds.
  // Within its bound, w0 - c s2 is the low part of w - c s2, and otherwise that is out of bounds
  // too.
  PQBATCH_INLINE bool add_secrets(P& w0, P* y) const {
    constexpr unsigned kSpare = 32 - Key::kSpacing;
    const Field<Isa> field;
    NormLimit<Isa> r0_norm(p_.gamma2() - p_.beta());
    NormLimit<Isa> z_norm(p_.gamma1() - p_.beta());
    for (std::size_t v = 0; v < P::kVectors; ++v) {
      const V both = field.centred(scratch_.product.vectors[v]);
      const V cs2 = V(Signed(both << kSpare) >> kSpare);
      r0_norm.see(w0.vectors[v] -= cs2);
      if (y != nullptr) {
        z_norm.see(y->vectors[v] += V(Signed(both - cs2) >> Key::kSpacing));
      }
    }
    return unsigned{r0_norm.is_reached()} + unsigned{z_norm.is_reached()} == 0;
  }

  // Returns whether c t0 is within its bound, and the hints are few enough.
  PQBATCH_INLINE bool make_hints(const Key& key, Attempt<Backend>& attempt) {
    static_assert(kMlDsa87.tau << (kD - 1) < kQ / 2, "c t0 is its own centred remainder");
    const Field<Isa> field;
    NormLimit<Isa> norm(p_.gamma2());
    unsigned count = 0;
    for (std::size_t i = 0; i < p_.k; ++i) {
      Ntt<Isa>::multiply(1, &attempt.c, &key.t0[i], scratch_.product);
      for (std::size_t v = 0; v < P::kVectors; ++v) {
        const V ct0 = field.centred(scratch_.product.vectors[v]);
        norm.see(ct0);
        attempt.w0[i].vectors[v] += ct0;
      }
      P& w1 = scratch_.product;
      Encoding<Backend>::unpack_w1(p_, attempt.w1(p_, i), w1);
      count += Hints<Isa>::make(p_, attempt.w0[i], w1, scratch_.hints[i]);
    }
    return unsigned{norm.is_reached()} + unsigned{count > p_.omega} == 0;
  }

  const Params& p_;
  struct {
    P y[kMaxL];  // in the NTT's domain
    P product;
    Poly<Isa> w1;
    HintBits hints[kMaxK];
  } scratch_;
};

}  // namespace pqbatch::mldsa
