#include "batching/arithmetic/backends.h"
#include "batching/isa/avx2.h"
#include "schemes/mlkem/kem.h"

namespace pqbatch::mlkem {

const Kernels Tables::kAvx2 = Kem<SimdBackend<Avx2, 1>>::kernels<1>();
const Kernels Tables::kAvx2X4 = Kem<SimdBackend<Avx2, 1>>::kernels<4>();

}  // namespace pqbatch::mlkem
