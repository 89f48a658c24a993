#include "batching/isa/avx2.h"
#include "tests/native/x25519/subjects.h"

namespace pqbatch::test {

using namespace x25519;

template <>
Cases<Parts> cases_of<Parts, Avx2>() {
  static constexpr Case<Parts> kCases[] = {{"", &kHalves<Avx2>}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
