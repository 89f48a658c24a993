#include PQBATCH_ISA_HEADER

#include "tests/native/kuznyechik/subjects.h"

#include "batching/isa/target.h"

namespace pqbatch::test {

template <>
Cases<KuznyechikSubject> cases_of<KuznyechikSubject, target::Isa>() {
  static constexpr Case<KuznyechikSubject> kCases[] = {{"", &kKuznyechikOf<target::Isa>}};
  return {kCases, std::size(kCases)};
}

}  // namespace pqbatch::test
