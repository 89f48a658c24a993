#include "batching/arithmetic/backends.h"
#include "batching/isa/neon.h"
#include "schemes/mlkem/kem.h"

namespace pqbatch::mlkem {

// With the SHA-3 instructions, one lane costs as much as two.
const Kernels Tables::kNeonSha3X2 = Kem<SimdBackend<NeonSha3, 2>>::kernels<2>();

}  // namespace pqbatch::mlkem
