#include "batching/sha2/shani.h"
#include "tests/native/sha2/subjects.h"

namespace pqbatch::test {

constexpr Sha2Subject kShaNiSha2 = kSha2Of<ShaNi>;

}  // namespace pqbatch::test
