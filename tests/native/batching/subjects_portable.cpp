#include "tests/native/batching/subjects.h"

namespace pqbatch::test {

constexpr SpongeSubject kPortableSponges[] = {SpongeFunctions<Portable, 1>::kSubject,
                                              SpongeFunctions<Portable, 2>::kSubject};

}  // namespace pqbatch::test
