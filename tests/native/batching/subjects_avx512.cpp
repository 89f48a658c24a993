#include "batching/isa/avx512.h"
#include "tests/native/batching/subjects.h"

namespace pqbatch::test {

constexpr SpongeSubject kAvx512Sponges[] = {
    SpongeFunctions<Avx512, 1>::kSubject, SpongeFunctions<Avx512, 2>::kSubject,
    SpongeFunctions<Avx512, 4>::kSubject, SpongeFunctions<Avx512, 8>::kSubject};

}  // namespace pqbatch::test
