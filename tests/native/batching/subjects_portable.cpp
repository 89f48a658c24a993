#include "batching/isa/portable.h"
#include "tests/native/batching/subjects.h"

namespace pqbatch::test {

template <>
Cases<SpongeSubject> cases_of<SpongeSubject, Portable>() {
  static constexpr Case<SpongeSubject> kCases[] = {
      {"_x1", &SpongeFunctions<Portable, 1>::kSubject},
      {"_x2", &SpongeFunctions<Portable, 2>::kSubject}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
