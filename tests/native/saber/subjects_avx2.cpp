#include "batching/isa/avx2.h"
#include "tests/native/saber/subjects.h"

namespace pqbatch::test {

using namespace saber;

template <>
Cases<Policies> cases_of<Policies, Avx2>() {
  static constexpr Case<Policies> kCases[] = {
      {"_toom", &PolicyFunctions<ToomBackend<Avx2>>::kPolicies},
      {"_ntt", &PolicyFunctions<NttBackend<Avx2, 1>>::kPolicies}};
  return {kCases, std::size(kCases)};
}

template <>
Cases<Implementation> cases_of<Implementation, Avx2>() {
  static constexpr Case<Implementation> kCases[] = {{"", &kAvx2}, {"_paper", &kAvx2Paper}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
