#include "batching/isa/avx2.h"
#include "tests/native/streebog/subjects.h"

namespace pqbatch::test {

constexpr StreebogSubject kAvx2Streebogs[] = {kStreebog<Avx2, 1>, kStreebog<Avx2, 2>,
                                              kStreebog<Avx2, 4>};

}  // namespace pqbatch::test
