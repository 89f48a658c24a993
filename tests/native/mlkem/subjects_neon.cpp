#include "batching/isa/neon.h"
#include "tests/native/mlkem/subjects.h"

namespace pqbatch::test {

using namespace mlkem;

template <>
Cases<Parts> cases_of<Parts, Neon>() {
  static constexpr Case<Parts> kCases[] = {{"", &PartFunctions<SimdBackend<Neon, 1>>::kParts}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
