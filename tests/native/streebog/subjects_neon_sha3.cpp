#include "batching/isa/neon.h"
#include "tests/native/streebog/subjects.h"

namespace pqbatch::test {

constexpr StreebogSubject kNeonSha3Streebogs[] = {kStreebog<NeonSha3, 1>, kStreebog<NeonSha3, 2>,
                                                  kStreebog<NeonSha3, 4>};

}  // namespace pqbatch::test
