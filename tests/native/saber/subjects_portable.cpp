#include "batching/isa/portable.h"
#include "tests/native/saber/subjects.h"

namespace pqbatch::test {

using namespace saber;

template <>
Cases<Policies> cases_of<Policies, Portable>() {
  static constexpr Case<Policies> kCases[] = {
      {"_toom", &PolicyFunctions<ToomBackend<Portable>>::kPolicies}};
  return {kCases, std::size(kCases)};
}

template <>
Cases<Implementation> cases_of<Implementation, Portable>() {
  static constexpr Case<Implementation> kCases[] = {{"", &kPortable}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
