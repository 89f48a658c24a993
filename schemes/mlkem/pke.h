// K-PKE (FIPS 203, section 5) for one item, from the outputs of its hashes on. Constant time.
#pragma once

#include "batching/arithmetic/binomial.h"
#include "batching/base/constant_time.h"
#include "schemes/mlkem/hashes.h"
#include "schemes/mlkem/ntt.h"

namespace pqbatch::mlkem {

// The outputs of PRF for one item, by their counter N.
struct Noise {
  alignas(64) std::uint8_t bytes[(2 * kMaxRank + 1) * packed_bytes(2 * kEta2)];

  // The first ones have eta1, which is larger only where there are fewer.
  PQBATCH_INLINE std::uint8_t* at(const Params& p, std::size_t n) {
    return bytes + n * packed_bytes(2 * p.eta1);
  }
};
static_assert((2 * kMlKem512.k + 1) * packed_bytes(2 * kMlKem512.eta1) <= sizeof(Noise));

// An object is the working memory for any number of items, and wipes it when it goes.
template <class Backend>
class Pke {
  using Isa = typename Backend::Isa;
  using Codec = typename Backend::Codec;
  using Transform = Ntt<Isa>;
  using V = typename Poly<Isa>::V;
  using Row = typename Hashes<Backend>::Row;
  static constexpr std::size_t kVectors = Poly<Isa>::kVectors;

 public:
  explicit Pke(const Params& params) : p_(params) {}
  Pke(const Pke&) = delete;
  Pke& operator=(const Pke&) = delete;
  ~Pke() {
    wipe(secrets_.s, has_secret_key_ ? p_.k : 0);
    wipe(secrets_.operands, p_.k);
    wipe(secrets_.polys, p_.k + 1);
    wipe(secrets_.addend);
  }

  // Algorithm 13 is t = A s + e. This writes s, and keeps it and e for `write_key_row`.
  PQBATCH_NOINLINE void write_secret_key(Noise& noise, std::uint8_t* dk) {
    auto& [s, operands, polys, addend] = secrets_;
    sample_transformed(noise, 0);
    for (std::size_t j = 0; j < p_.k; ++j) {
      Transform::template prepare<Transform::kOne>(polys[j], operands[j]);
      encode(polys[j], dk + j * kPolyBytes);
    }
    sample_transformed(noise, p_.k);
  }

  // Writes t[i], of row i of A.
  PQBATCH_NOINLINE void write_key_row(std::size_t i, const Row& row, std::uint8_t* ek) {
    auto& [s, operands, e, t] = secrets_;
    Transform::dot(p_.k, row.entries, operands, t);
    add(t, e[i]);
    encode(t, ek + i * kPolyBytes);
  }

  // Keeps t for `encrypt`. Returns whether it passes the modulus check of section 7.2.
  PQBATCH_NOINLINE bool read_public_key(const std::uint8_t* ek) {
    V all_below_q = ~V{};  // in the top bits
    for (std::size_t j = 0; j < p_.k; ++j) {
      decode(ek + j * kPolyBytes, t_[j]);
      for (const V& coeffs : t_[j].vectors) {
        all_below_q &= coeffs - std::uint16_t{kQ};
      }
    }
    const V failed = ~all_below_q >> 15;
    const V none{};
    return mask_if_different<sizeof(V)>(reinterpret_cast<const std::uint8_t*>(&failed),
                                        reinterpret_cast<const std::uint8_t*>(&none)) == 0;
  }

  // Algorithm 14: u = A^T y + e1 and v = t . y + e2 + mu. The hashes' matrix is the transpose.
  PQBATCH_NOINLINE void encrypt(Hashes<Backend>& hashes, std::size_t matrix, const std::uint8_t* m,
                                Noise& noise, std::uint8_t* ct) {
    auto& [s, operands, polys, addend] = secrets_;
    sample_transformed(noise, 0);
    take_operands();
    for (std::size_t i = 0; i <= p_.k; ++i) {
      const Row row = i < p_.k ? hashes.row(matrix, i) : as_row(t_);
      Transform::dot(p_.k, row.entries, operands, polys[i]);
    }
    Transform::backward(polys, p_.k + 1);
    for (std::size_t i = 0; i <= p_.k; ++i) {
      sample(kEta2, noise.at(p_, p_.k + i), addend);
      add(polys[i], addend);
    }
    for (std::size_t i = 0; i < p_.k; ++i) {
      (p_.du == 10 ? compress<10> : compress<11>)(polys[i], ct + i * packed_bytes(p_.du));
    }
    Poly<Isa>& v = polys[p_.k];
    decompress<1>(m, addend);
    add(v, addend);
    (p_.dv == 4 ? compress<4> : compress<5>)(v, ct + p_.v_in_ct());
  }

  // Keeps s for `decrypt`.
  void read_secret_key(const std::uint8_t* dk) {
    has_secret_key_ = true;
    for (std::size_t j = 0; j < p_.k; ++j) {
      decode(dk + j * kPolyBytes, secrets_.s[j]);
    }
  }

  // Algorithm 15: m is v - s . u, compressed to a bit.
  PQBATCH_NOINLINE void decrypt(const std::uint8_t* ct, std::uint8_t* m) {
    auto& [s, operands, polys, v] = secrets_;
    for (std::size_t j = 0; j < p_.k; ++j) {
      (p_.du == 10 ? decompress<10> : decompress<11>)(ct + j * packed_bytes(p_.du), polys[j]);
    }
    Transform::forward(polys, p_.k);
    take_operands();
    Poly<Isa>& product = polys[0];
    Transform::dot(p_.k, as_row(s).entries, operands, product);
    Transform::backward(&product, 1);
    (p_.dv == 4 ? decompress<4> : decompress<5>)(ct + p_.v_in_ct(), v);
    for (std::size_t i = 0; i < kVectors; ++i) {
      v.vectors[i] -= product.vectors[i];
    }
    compress<1>(v, m);
  }

 private:
  // `polys` becomes the transform of a vector, from the outputs of PRF from number `first` on.
  void sample_transformed(Noise& noise, std::size_t first) {
    for (std::size_t j = 0; j < p_.k; ++j) {
      sample(p_.eta1, noise.at(p_, first + j), secrets_.polys[j]);
    }
    Transform::forward(secrets_.polys, p_.k);
  }

  // `operands` becomes the transformed vector in `polys`, times the inverse transform's 1/128.
  void take_operands() {
    for (std::size_t j = 0; j < p_.k; ++j) {
      Transform::template prepare<Transform::kOneOver128>(secrets_.polys[j], secrets_.operands[j]);
    }
  }

  static Row as_row(const Poly<Isa> (&vector)[kMaxRank]) {
    return {{&vector[0], &vector[1], &vector[2], &vector[3]}};
  }

  static PQBATCH_INLINE void add(Poly<Isa>& sum, const Poly<Isa>& addend) {
    for (std::size_t v = 0; v < kVectors; ++v) {
      sum.vectors[v] += addend.vectors[v];
    }
  }

  // Algorithm 8.
  static void sample(unsigned eta, const std::uint8_t* bytes, Poly<Isa>& poly) {
    (eta == 2 ? sample_binomial<2, Codec, Isa> : sample_binomial<3, Codec, Isa>)(bytes, poly);
  }

  // ByteEncode_12 of any coefficients, which it overwrites.
  static PQBATCH_NOINLINE void encode(Poly<Isa>& poly, std::uint8_t* bytes) {
    const Field<Isa> field;
    for (V& coeffs : poly.vectors) {
      coeffs = field.canonical(coeffs);
    }
    Codec::template pack<kCoeffBits>(poly, bytes);
  }

  // ByteDecode_12, but for its reduction: a product takes anything below 2^12.
  static PQBATCH_INLINE void decode(const std::uint8_t* bytes, Poly<Isa>& poly) {
    Codec::template unpack<kCoeffBits>(bytes, poly);
    for (V& coeffs : poly.vectors) {
      coeffs &= (1U << kCoeffBits) - 1;
    }
  }

  // ByteEncode_D(Compress_D) of any coefficients, which it overwrites.
  template <unsigned D>
  static PQBATCH_NOINLINE void compress(Poly<Isa>& poly, std::uint8_t* bytes) {
    const Field<Isa> field;
    for (V& coeffs : poly.vectors) {
      coeffs = field.template compress<D>(coeffs);
    }
    Codec::template pack<D>(poly, bytes);
  }

  // Decompress_D(ByteDecode_D).
  template <unsigned D>
  static PQBATCH_NOINLINE void decompress(const std::uint8_t* bytes, Poly<Isa>& poly) {
    Codec::template unpack<D>(bytes, poly);
    const Field<Isa> field;
    for (V& coeffs : poly.vectors) {
      coeffs = field.template decompress<D>(coeffs);
    }
  }

  struct Secrets {
    Poly<Isa> s[kMaxRank];
    typename Transform::Operand operands[kMaxRank];
    Poly<Isa> polys[kMaxRank + 1];
    Poly<Isa> addend;
  } secrets_;
  Poly<Isa> t_[kMaxRank];
  const Params p_;
  bool has_secret_key_ = false;
};

}  // namespace pqbatch::mlkem
