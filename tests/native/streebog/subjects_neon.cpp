#include "batching/isa/neon.h"
#include "tests/native/streebog/subjects.h"

namespace pqbatch::test {

constexpr StreebogSubject kNeonStreebogs[] = {kStreebog<Neon, 1>, kStreebog<Neon, 2>,
                                              kStreebog<Neon, 4>};

}  // namespace pqbatch::test
