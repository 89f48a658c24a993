#include "batching/isa/neon.h"
#include "tests/native/streebog/subjects.h"

namespace pqbatch::test {

template <>
Cases<StreebogSubject> cases_of<StreebogSubject, Neon>() {
  static constexpr Case<StreebogSubject> kCases[] = {
      {"_x1", &kStreebog<Neon, 1>}, {"_x2", &kStreebog<Neon, 2>}, {"_x4", &kStreebog<Neon, 4>}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
