#include "batching/isa/avx2.h"
#include "tests/native/batching/subjects.h"

namespace pqbatch::test {

constexpr SpongeSubject kAvx2Sponges[] = {SpongeFunctions<Avx2, 1>::kSubject,
                                          SpongeFunctions<Avx2, 2>::kSubject,
                                          SpongeFunctions<Avx2, 4>::kSubject};

}  // namespace pqbatch::test
