#include "batching/isa/portable.h"
#include "tests/native/mlkem/subjects.h"

namespace pqbatch::test {

using namespace mlkem;

template <>
Cases<Parts> cases_of<Parts, Portable>() {
  static constexpr Case<Parts> kCases[] = {{"", &PartFunctions<PortableBackend>::kParts}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
