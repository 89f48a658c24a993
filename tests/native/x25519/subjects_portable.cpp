#include "batching/isa/portable.h"
#include "tests/native/x25519/subjects.h"
#include "tests/support/emulated_ifma.h"

namespace pqbatch::test {

using namespace x25519;

template <>
Cases<Parts> cases_of<Parts, Portable>() {
  static constexpr Case<Parts> kCases[] = {{"", &kWords<Portable>},
                                           {"_eight_halves", &kHalves<EmulatedIfma>},
                                           {"_emulated_ifma", &kIfma<EmulatedIfma>}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
