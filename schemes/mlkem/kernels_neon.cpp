#include "batching/arithmetic/backends.h"
#include "batching/isa/neon.h"
#include "schemes/mlkem/kem.h"

namespace pqbatch::mlkem {

const Kernels Tables::kNeon = Kem<SimdBackend<Neon, 1>>::kernels<1>();
const Kernels Tables::kNeonX2 = Kem<SimdBackend<Neon, 1>>::kernels<2>();

}  // namespace pqbatch::mlkem
