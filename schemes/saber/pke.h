// Saber's public-key encryption for one item, from the output of SHAKE128 on. Constant time.
#pragma once

#include "batching/arithmetic/binomial.h"
#include "batching/arithmetic/poly.h"
#include "batching/base/wipe.h"
#include "schemes/saber/params.h"

namespace pqbatch::saber {

// An object is the working memory for any number of items, and wipes it when it goes.
template <class P, class Isa, class Codec, class Multiplier>
class Pke {
  using Operand = typename Multiplier::Operand;
  using V = typename Poly<Isa>::V;
  static constexpr std::size_t kRank = P::kRank;
  static constexpr std::size_t kVectors = Poly<Isa>::kVectors;

  // Only this many low bits of each stored secret coefficient are read. A key from keygen loses
  // nothing, and no other can exceed the multiplier's bound, so all multipliers agree on it.
  static constexpr unsigned kSecretBits = 4;
  static_assert(P::kMu / 2 < 1U << (kSecretBits - 1));
  static_assert((kDegree * kRank * (P::kMu / 2) << (kLogQ - 1)) <= Multiplier::kMaxResult);
  static_assert((kDegree * kRank << (kSecretBits - 1) << (kLogP - 1)) <= Multiplier::kMaxResult);

 public:
  // The rows of A, then b.
  struct PublicKey {
    Operand rows[kRank + 1][kRank];
  };
  struct SecretKey {
    typename Multiplier::SecretOperand polys[kRank];
  };

  Pke() = default;
  Pke(const Pke&) = delete;
  Pke& operator=(const Pke&) = delete;
  ~Pke() { wipe(secrets_); }

  // b = round(A^T s). Writes b to `pk` and s to `sk`.
  PQBATCH_NOINLINE void keygen(const std::uint8_t* matrix, const std::uint8_t* noise,
                               std::uint8_t* pk, std::uint8_t* sk) {
    auto& [s, products, poly, addend] = secrets_;
    Operand transposed[kRank][kRank];
    for (std::size_t j = 0; j < kRank; ++j) {
      sample_binomial<P::kMu / 2, Codec>(noise + j * packed_bytes(P::kMu), poly);
      Codec::template pack<kLogQ>(poly, sk + j * packed_bytes(kLogQ));
      Multiplier::transform(poly, s.polys[j]);
      for (std::size_t i = 0; i < kRank; ++i) {
        read<kLogQ>(matrix, j * kRank + i, transposed[i][j]);
      }
    }
    Multiplier::multiply(transposed, s.polys, products);
    write_rounded(pk);
  }

  PQBATCH_NOINLINE void read_public_key(const std::uint8_t* matrix, const std::uint8_t* pk,
                                        PublicKey& key) {
    for (std::size_t i = 0; i < kRank; ++i) {
      for (std::size_t j = 0; j < kRank; ++j) {
        read<kLogQ>(matrix, i * kRank + j, key.rows[i][j]);
      }
      read<kLogP>(pk, i, key.rows[kRank][i]);
    }
  }

  // b' = round(A s'), and c is the top of b . s' + h1 - m p/2 modulo p.
  PQBATCH_NOINLINE void encrypt(const PublicKey& key, const std::uint8_t* m,
                                const std::uint8_t* noise, std::uint8_t* ct) {
    auto& [s, products, poly, addend] = secrets_;
    for (std::size_t j = 0; j < kRank; ++j) {
      sample_binomial<P::kMu / 2, Codec>(noise + j * packed_bytes(P::kMu), poly);
      Multiplier::transform(poly, s.polys[j]);
    }
    Multiplier::multiply(key.rows, s.polys, products);
    write_rounded(ct);

    Codec::template unpack<1>(m, addend);
    Multiplier::recover(products[kRank], poly);
    for (std::size_t v = 0; v < kVectors; ++v) {
      poly.vectors[v] += P::kH1 - (addend.vectors[v] << (kLogP - 1));
      poly.vectors[v] >>= kLogP - P::kLogT;
    }
    Codec::template pack<P::kLogT>(poly, ct + P::kCInCt);
  }

  PQBATCH_NOINLINE void read_secret_key(const std::uint8_t* sk, SecretKey& key) {
    Poly<Isa>& poly = secrets_.poly;
    for (std::size_t j = 0; j < kRank; ++j) {
      Codec::template unpack<kLogQ>(sk + j * packed_bytes(kLogQ), poly);
      for (V& coeffs : poly.vectors) {
        coeffs = centred<kSecretBits>(coeffs);
      }
      Multiplier::transform(poly, key.polys[j]);
    }
  }

  // m is the top bit of b' . s + h2 - c p/T modulo p.
  PQBATCH_NOINLINE void decrypt(const SecretKey& key, const std::uint8_t* ct, std::uint8_t* m) {
    auto& [s, products, poly, addend] = secrets_;
    Operand b[1][kRank];
    for (std::size_t j = 0; j < kRank; ++j) {
      read<kLogP>(ct, j, b[0][j]);
    }
    Multiplier::multiply(b, key.polys, products);

    Codec::template unpack<P::kLogT>(ct + P::kCInCt, addend);
    Multiplier::recover(products[0], poly);
    for (std::size_t v = 0; v < kVectors; ++v) {
      poly.vectors[v] += P::kH2 - (addend.vectors[v] << (kLogP - P::kLogT));
      poly.vectors[v] >>= kLogP - 1;
    }
    Codec::template pack<1>(poly, m);
  }

  void decrypt(const std::uint8_t* sk, const std::uint8_t* ct, std::uint8_t* m) {
    read_secret_key(sk, secrets_.s);
    decrypt(secrets_.s, ct, m);
  }

 private:
  // Polynomial number `index` of a packed, public vector or matrix.
  template <unsigned Width>
  static PQBATCH_INLINE void read(const std::uint8_t* bytes, std::size_t index, Operand& out) {
    Poly<Isa> poly;
    Codec::template unpack<Width>(bytes + index * packed_bytes(Width), poly);
    Multiplier::transform(poly, out);
  }

  // Rounds the first l products from modulo q to modulo p, halves upward, and packs them.
  void write_rounded(std::uint8_t* out) {
    Poly<Isa>& poly = secrets_.poly;
    for (std::size_t i = 0; i < kRank; ++i) {
      Multiplier::recover(secrets_.products[i], poly);
      for (V& coeffs : poly.vectors) {
        coeffs = (coeffs + P::kH1) >> (kLogQ - kLogP);
      }
      Codec::template pack<kLogP>(poly, out + i * packed_bytes(kLogP));
    }
  }

  struct Secrets {
    SecretKey s;
    typename Multiplier::Product products[kRank + 1];
    Poly<Isa> poly;
    Poly<Isa> addend;  // m or c
  } secrets_;
};

}  // namespace pqbatch::saber
