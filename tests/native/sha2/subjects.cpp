#include PQBATCH_ISA_HEADER

#include "tests/native/sha2/subjects.h"

#include "batching/isa/target.h"

namespace pqbatch::test {

template <>
Cases<Sha2Subject> cases_of<Sha2Subject, target::Isa>() {
  static constexpr Case<Sha2Subject> kCases[] = {{"", &kSha2Of<target::Isa>}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
