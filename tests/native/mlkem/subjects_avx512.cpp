#include "batching/isa/avx512.h"
#include "tests/native/mlkem/subjects.h"

namespace pqbatch::mlkem {

constexpr Parts kAvx512Parts = PartFunctions<SimdBackend<Avx512, 4>>::kParts;

}  // namespace pqbatch::mlkem
