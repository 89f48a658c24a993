#include "batching/isa/neon.h"
#include "tests/native/batching/subjects.h"

namespace pqbatch::test {

constexpr SpongeSubject kNeonSponges[] = {SpongeFunctions<Neon, 1>::kSubject,
                                          SpongeFunctions<Neon, 2>::kSubject,
                                          SpongeFunctions<Neon, 4>::kSubject};

}  // namespace pqbatch::test
