#include "batching/isa/avx2.h"
#include "schemes/mldsa/dsa.h"

namespace pqbatch::mldsa {

const Kernels Tables::kAvx2 = Dsa<SimdBackend<Avx2, 1>, 1>::kernels();
const Kernels Tables::kAvx2X4 = Dsa<SimdBackend<Avx2, 1>, 4>::kernels();

}  // namespace pqbatch::mldsa
