#include "batching/isa/avx512.h"
#include "tests/native/streebog/subjects.h"

namespace pqbatch::test {

constexpr StreebogSubject kAvx512Streebogs[] = {kStreebog<Avx512, 2>, kStreebog<Avx512, 4>,
                                                kStreebog<Avx512, 8>};

}  // namespace pqbatch::test
