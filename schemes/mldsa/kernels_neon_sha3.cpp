#include "batching/isa/neon.h"
#include "schemes/mldsa/dsa.h"

namespace pqbatch::mldsa {

// With the SHA-3 instructions, one lane costs as much as two.
const Kernels Tables::kNeonSha3X2 = Dsa<SimdBackend<NeonSha3, 2>, 2>::kernels();

}  // namespace pqbatch::mldsa
