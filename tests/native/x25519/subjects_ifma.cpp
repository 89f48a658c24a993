#include "batching/isa/ifma.h"
#include "tests/native/x25519/subjects.h"

namespace pqbatch::test {

using namespace x25519;

template <>
Cases<Parts> cases_of<Parts, Ifma>() {
  static constexpr Case<Parts> kCases[] = {{"", &kIfma<Ifma>}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
