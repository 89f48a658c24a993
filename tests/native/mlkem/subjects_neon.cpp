#include "batching/isa/neon.h"
#include "tests/native/mlkem/subjects.h"

namespace pqbatch::mlkem {

constexpr Parts kNeonParts = PartFunctions<SimdBackend<Neon, 1>>::kParts;

}  // namespace pqbatch::mlkem
