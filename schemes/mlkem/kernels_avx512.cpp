#include "batching/arithmetic/backends.h"
#include "batching/isa/avx512.h"
#include "schemes/mlkem/kem.h"

namespace pqbatch::mlkem {

const Kernels Tables::kAvx512X8 = Kem<SimdBackend<Avx512, 4>>::kernels<8>();

}  // namespace pqbatch::mlkem
