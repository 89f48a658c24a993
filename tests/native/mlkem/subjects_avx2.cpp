#include "batching/isa/avx2.h"
#include "tests/native/mlkem/subjects.h"

namespace pqbatch::test {

using namespace mlkem;

template <>
Cases<Parts> cases_of<Parts, Avx2>() {
  static constexpr Case<Parts> kCases[] = {{"", &PartFunctions<SimdBackend<Avx2, 1>>::kParts}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
