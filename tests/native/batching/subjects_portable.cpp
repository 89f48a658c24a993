#include "batching/isa/portable.h"
#include "tests/native/batching/subjects.h"

namespace pqbatch::test {

// Eight lanes are there so that any CPU checks the logic of the widest set.
template <>
Cases<SpongeSubject> cases_of<SpongeSubject, Portable>() {
  static constexpr Case<SpongeSubject> kCases[] = {
      {"_x1", &SpongeFunctions<Portable, 1>::kSubject},
      {"_x2", &SpongeFunctions<Portable, 2>::kSubject},
      {"_x8", &SpongeFunctions<Portable, 8>::kSubject}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
