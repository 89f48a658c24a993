#include "batching/isa/neon.h"
#include "tests/native/batching/subjects.h"

namespace pqbatch::test {

constexpr SpongeSubject kNeonSha3Sponges[] = {SpongeFunctions<NeonSha3, 1>::kSubject,
                                              SpongeFunctions<NeonSha3, 2>::kSubject};

}  // namespace pqbatch::test
