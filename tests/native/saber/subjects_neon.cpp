#include "schemes/saber/backends_neon.h"
#include "tests/native/saber/subjects.h"

namespace pqbatch::test {

using namespace saber;

template <>
Cases<Policies> cases_of<Policies, Neon>() {
  static constexpr Case<Policies> kCases[] = {
      {"_ntt", &PolicyFunctions<NeonBackend<Neon>>::kPolicies}};
  return {kCases, std::size(kCases)};
}

template <>
Cases<Implementation> cases_of<Implementation, Neon>() {
  static constexpr Case<Implementation> kCases[] = {{"", &kNeon}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
