#include "batching/isa/neon.h"
#include "schemes/mldsa/dsa.h"

namespace pqbatch::mldsa {

constexpr Kernels Tables::kNeon = Dsa<SimdBackend<Neon, 1>, 1>::kKernels;
constexpr Kernels Tables::kNeonX2 = Dsa<SimdBackend<Neon, 1>, 2>::kKernels;

}  // namespace pqbatch::mldsa
