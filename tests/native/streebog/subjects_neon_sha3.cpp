#include "batching/isa/neon.h"
#include "tests/native/streebog/subjects.h"

namespace pqbatch::test {

template <>
Cases<StreebogSubject> cases_of<StreebogSubject, NeonSha3>() {
  static constexpr Case<StreebogSubject> kCases[] = {{"_x1", &kStreebog<NeonSha3, 1>},
                                                     {"_x2", &kStreebog<NeonSha3, 2>},
                                                     {"_x4", &kStreebog<NeonSha3, 4>}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
