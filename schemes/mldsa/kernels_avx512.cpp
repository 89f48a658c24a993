#include "batching/isa/avx512.h"
#include "schemes/mldsa/dsa.h"

namespace pqbatch::mldsa {

const Kernels Tables::kAvx512X8 = Dsa<SimdBackend<Avx512, 4>, 8>::kernels();

}  // namespace pqbatch::mldsa
