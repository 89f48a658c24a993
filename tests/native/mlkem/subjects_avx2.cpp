#include "batching/isa/avx2.h"
#include "tests/native/mlkem/subjects.h"

namespace pqbatch::mlkem {

constexpr Parts kAvx2Parts = PartFunctions<SimdBackend<Avx2, 1>>::kParts;

}  // namespace pqbatch::mlkem
