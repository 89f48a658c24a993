#include "batching/sha2/armv8.h"
#include "tests/native/sha2/subjects.h"

namespace pqbatch::test {

constexpr Sha2Subject kNeonSha2Sha2 = kSha2Of<NeonSha2>;

}  // namespace pqbatch::test
