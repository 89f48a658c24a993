#include "batching/isa/avx2.h"
#include "tests/native/streebog/subjects.h"

namespace pqbatch::test {

template <>
Cases<StreebogSubject> cases_of<StreebogSubject, Avx2>() {
  static constexpr Case<StreebogSubject> kCases[] = {
      {"_x1", &kStreebog<Avx2, 1>}, {"_x2", &kStreebog<Avx2, 2>}, {"_x4", &kStreebog<Avx2, 4>}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
