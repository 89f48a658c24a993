#include "batching/isa/avx2.h"
#include "tests/native/batching/subjects.h"

namespace pqbatch::test {

template <>
Cases<SpongeSubject> cases_of<SpongeSubject, Avx2>() {
  static constexpr Case<SpongeSubject> kCases[] = {{"_x1", &SpongeFunctions<Avx2, 1>::kSubject},
                                                   {"_x2", &SpongeFunctions<Avx2, 2>::kSubject},
                                                   {"_x4", &SpongeFunctions<Avx2, 4>::kSubject}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
