#include "batching/isa/neon.h"
#include "schemes/mldsa/dsa.h"

namespace pqbatch::mldsa {

const Kernels Tables::kNeon = Dsa<SimdBackend<Neon, 1>, 1>::kernels();
const Kernels Tables::kNeonX2 = Dsa<SimdBackend<Neon, 1>, 2>::kernels();

}  // namespace pqbatch::mldsa
