#include "batching/isa/avx512.h"
#include "tests/native/batching/subjects.h"

namespace pqbatch::test {

template <>
Cases<SpongeSubject> cases_of<SpongeSubject, Avx512>() {
  static constexpr Case<SpongeSubject> kCases[] = {{"_x1", &SpongeFunctions<Avx512, 1>::kSubject},
                                                   {"_x2", &SpongeFunctions<Avx512, 2>::kSubject},
                                                   {"_x4", &SpongeFunctions<Avx512, 4>::kSubject},
                                                   {"_x8", &SpongeFunctions<Avx512, 8>::kSubject}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
