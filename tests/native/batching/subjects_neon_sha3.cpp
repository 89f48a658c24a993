#include "batching/isa/neon.h"
#include "tests/native/batching/subjects.h"

namespace pqbatch::test {

template <>
Cases<SpongeSubject> cases_of<SpongeSubject, NeonSha3>() {
  static constexpr Case<SpongeSubject> kCases[] = {
      {"_x1", &SpongeFunctions<NeonSha3, 1>::kSubject},
      {"_x2", &SpongeFunctions<NeonSha3, 2>::kSubject}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
