#include "batching/isa/neon.h"
#include "tests/native/batching/subjects.h"

namespace pqbatch::test {

template <>
Cases<SpongeSubject> cases_of<SpongeSubject, Neon>() {
  static constexpr Case<SpongeSubject> kCases[] = {{"_x1", &SpongeFunctions<Neon, 1>::kSubject},
                                                   {"_x2", &SpongeFunctions<Neon, 2>::kSubject},
                                                   {"_x4", &SpongeFunctions<Neon, 4>::kSubject}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
