// The polynomials of keys and signatures, to and from bytes (FIPS 204, Algorithms 16 to 19 as 22 to
// 28 use them). Constant time.
#pragma once

#include "batching/arithmetic/wide_codec.h"
#include "schemes/mldsa/field.h"

namespace pqbatch::mldsa {

template <class Backend>
class Encoding {
  using Isa = typename Backend::Isa;
  using Narrow = typename Backend::Codec;
  using Wide = WideCodec<Isa>;
  using P = WidePoly<Isa>;
  using V = typename P::V;

 public:
  // Takes eta - s, which is what the key holds.
  static PQBATCH_INLINE void pack_s(const Params& p, const Poly<Isa>& fields, std::uint8_t* bytes) {
    if (p.eta == 2) {
      Narrow::template pack<3>(fields, bytes);
    } else {
      Narrow::template pack<4>(fields, bytes);
    }
  }

  // Returns whether a coefficient is below -eta, as in no key that keygen makes.
  static PQBATCH_NOINLINE bool unpack_s(const Params& p, const std::uint8_t* bytes, P& s) {
    Limit<Isa> limit(2 * p.eta + 1);
    const auto map = [&limit, eta = p.eta](V fields) {
      limit.see(fields);
      return eta - fields;
    };
    if (p.eta == 2) {
      Wide::template unpack<3>(bytes, s, map);
    } else {
      Wide::template unpack<4>(bytes, s, map);
    }
    return limit.is_reached();
  }

  // Power2Round (Algorithm 35) of t, which is in [-q, 2q), and the packing of both parts.
  static PQBATCH_NOINLINE void pack_t(const P& t, std::uint8_t* t1_bytes, std::uint8_t* t0_bytes) {
    const Field<Isa> field;
    Poly<Isa> t1;
    Poly<Isa> t0_fields;
    for (std::size_t v = 0; v < Poly<Isa>::kVectors; ++v) {
      const V a = field.canonical(t.vectors[2 * v]) + (kHalfOfT0 - 1);
      const V b = field.canonical(t.vectors[2 * v + 1]) + (kHalfOfT0 - 1);
      t1.vectors[v] = narrowed<Isa>(a >> kD, b >> kD);
      t0_fields.vectors[v] = ~narrowed<Isa>(a, b);  // 2^12 - t0, modulo 2^13
    }
    Narrow::template pack<kT1Bits>(t1, t1_bytes);
    Narrow::template pack<kD>(t0_fields, t0_bytes);
  }

  static PQBATCH_NOINLINE void unpack_t0(const std::uint8_t* bytes, P& t0) {
    Wide::template unpack<kD>(bytes, t0, [](V fields) { return kHalfOfT0 - fields; });
  }

  // -t1 2^d, as the verifier needs it. It is less than q in size.
  static PQBATCH_NOINLINE void unpack_minus_t1(const std::uint8_t* bytes, P& t1) {
    Wide::template unpack<kT1Bits>(bytes, t1, [](V fields) { return -(fields << kD); });
  }

  // z is in (-gamma1, gamma1], and is overwritten.
  static PQBATCH_INLINE void pack_z(const Params& p, P& z, std::uint8_t* bytes) {
    const unsigned gamma1 = p.gamma1();
    for (V& vector : z.vectors) {
      vector = gamma1 - vector;
    }
    if (p.z_bits == 18) {
      Wide::template pack<18>(z, bytes);
    } else {
      Wide::template pack<20>(z, bytes);
    }
  }

  // The mask y has the same form.
  static PQBATCH_NOINLINE void unpack_z(const Params& p, const std::uint8_t* bytes, P& z) {
    const auto map = [gamma1 = p.gamma1()](V fields) { return gamma1 - fields; };
    if (p.z_bits == 18) {
      Wide::template unpack<18>(bytes, z, map);
    } else {
      Wide::template unpack<20>(bytes, z, map);
    }
  }

  static PQBATCH_INLINE void pack_w1(const Params& p, const Poly<Isa>& w1, std::uint8_t* bytes) {
    if (p.intervals.bits == 4) {
      Narrow::template pack<4>(w1, bytes);
    } else {
      Narrow::template pack<6>(w1, bytes);
    }
  }

  static PQBATCH_NOINLINE void unpack_w1(const Params& p, const std::uint8_t* bytes, P& w1) {
    const auto map = [](V fields) { return fields; };
    if (p.intervals.bits == 4) {
      Wide::template unpack<4>(bytes, w1, map);
    } else {
      Wide::template unpack<6>(bytes, w1, map);
    }
  }

 private:
  static constexpr unsigned kHalfOfT0 = 1U << (kD - 1);
};

}  // namespace pqbatch::mldsa
