#include "batching/isa/avx2.h"
#include "schemes/mldsa/dsa.h"

namespace pqbatch::mldsa {

constexpr Kernels Tables::kAvx2 = Dsa<SimdBackend<Avx2, 1>, 1>::kKernels;
constexpr Kernels Tables::kAvx2X4 = Dsa<SimdBackend<Avx2, 1>, 4>::kKernels;

}  // namespace pqbatch::mldsa
