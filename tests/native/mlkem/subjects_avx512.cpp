#include "batching/isa/avx512.h"
#include "tests/native/mlkem/subjects.h"

namespace pqbatch::test {

using namespace mlkem;

template <>
Cases<Parts> cases_of<Parts, Avx512>() {
  static constexpr Case<Parts> kCases[] = {{"", &PartFunctions<SimdBackend<Avx512, 4>>::kParts}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
