#include "batching/isa/avx512.h"
#include "tests/native/saber/subjects.h"

namespace pqbatch::test {

using namespace saber;

template <>
Cases<Policies> cases_of<Policies, Avx512>() {
  static constexpr Case<Policies> kCases[] = {
      {"_ntt", &PolicyFunctions<NttBackend<Avx512, 2>>::kPolicies}};
  return {kCases, std::size(kCases)};
}

template <>
Cases<Implementation> cases_of<Implementation, Avx512>() {
  static constexpr Case<Implementation> kCases[] = {{"_x8", &kAvx512X8}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
