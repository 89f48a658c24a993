#include "batching/isa/avx512.h"
#include "schemes/x25519/batch.h"
#include "schemes/x25519/limbs_halves.h"

namespace pqbatch::x25519 {

const Kernels Tables::kAvx512X8 = Batch<Avx512, HalfLimbs<Avx512>>::kernels();

}  // namespace pqbatch::x25519
