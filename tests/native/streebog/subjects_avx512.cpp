#include "batching/isa/avx512.h"
#include "tests/native/streebog/subjects.h"

namespace pqbatch::test {

template <>
Cases<StreebogSubject> cases_of<StreebogSubject, Avx512>() {
  static constexpr Case<StreebogSubject> kCases[] = {{"_x2", &kStreebog<Avx512, 2>},
                                                     {"_x4", &kStreebog<Avx512, 4>},
                                                     {"_x8", &kStreebog<Avx512, 8>}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
