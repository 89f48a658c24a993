#include "tests/native/mldsa/subjects.h"

#include PQBATCH_ISA_HEADER

#include "batching/arithmetic/backends.h"
#include "batching/isa/target.h"
#include "schemes/mldsa/hints.h"
#include "schemes/mldsa/ntt.h"
#include "schemes/mldsa/sampling.h"

namespace pqbatch::mldsa {
namespace {

using Isa = target::Isa;
using Backend = std::conditional_t<Isa::kSelectsBytes, SimdBackend<Isa, 1>, PortableBackend>;
using P = WidePoly<Isa>;

void multiply(std::size_t terms, const std::int32_t* row, const std::int32_t* vector,
              std::int32_t* out) {
  P a[kMaxL + 1];
  P b[kMaxL + 1];
  for (std::size_t j = 0; j < terms; ++j) {
    a[j] = load<P>(row + j * kDegree);
    Ntt<Isa>::forward(load<P>(vector + j * kDegree), b[j]);
  }
  P product;
  Ntt<Isa>::multiply(terms, a, b, product);
  store(out, product);
}

void backward(std::int32_t* coeffs) {
  P poly = load<P>(coeffs);
  Ntt<Isa>::backward(poly);
  store(coeffs, poly);
}

void decompose(const Params& p, std::int32_t* w, std::uint16_t* w1) {
  P low = load<P>(w);
  Poly<Isa> high;
  Hints<Isa>::decompose(p.intervals, low, high);
  store(w, low);
  store(w1, high);
}

unsigned make_hints(const Params& p, const std::int32_t* low, const std::int32_t* w1,
                    std::uint64_t* bits) {
  HintBits hints;
  const unsigned count = Hints<Isa>::make(p, load<P>(low), load<P>(w1), hints);
  store(bits, hints);
  return count;
}

void pack_t(const std::int32_t* t, std::uint8_t* t1, std::uint8_t* t0) {
  Encoding<Backend>::pack_t(load<P>(t), t1, t0);
}

void unpack_z(const Params& p, const std::uint8_t* bytes, std::int32_t* z) {
  P poly;
  Encoding<Backend>::unpack_z(p, bytes, poly);
  store(z, poly);
}

bool reaches(const std::int32_t* coeffs, std::uint32_t bound) {
  NormLimit<Isa> norm(bound);
  for (const auto& vector : load<P>(coeffs).vectors) {
    norm.see(vector);
  }
  return norm.is_reached();
}

std::size_t sample(const std::uint8_t* bytes, std::size_t length, std::size_t kept,
                   std::int32_t* entry) {
  P poly = load<P>(entry);
  kept = UniformSampler<Isa>::sample_vartime(bytes, length, kept, poly);
  store(entry, poly);
  return kept;
}

constexpr Parts kParts = {multiply,
                          backward,
                          Ntt<Isa>::kSumBound,
                          Ntt<Isa>::kExcess,
                          decompose,
                          make_hints,
                          pack_t,
                          unpack_z,
                          reaches,
                          sample};

}  // namespace
}  // namespace pqbatch::mldsa

namespace pqbatch::test {

template <>
Cases<mldsa::Parts> cases_of<mldsa::Parts, target::Isa>() {
  static constexpr Case<mldsa::Parts> kCases[] = {{"", &mldsa::kParts}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
