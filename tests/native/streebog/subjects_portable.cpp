#include "batching/isa/portable.h"
#include "tests/native/streebog/subjects.h"

namespace pqbatch::test {

template <>
Cases<StreebogSubject> cases_of<StreebogSubject, Portable>() {
  static constexpr Case<StreebogSubject> kCases[] = {{"_x1", &kStreebog<Portable, 1>},
                                                     {"_x2", &kStreebog<Portable, 2>}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
