#include "batching/isa/avx2.h"
#include "schemes/x25519/batch.h"
#include "schemes/x25519/limbs_halves.h"

namespace pqbatch::x25519 {

const Kernels Tables::kAvx2X4 = Batch<Avx2, HalfLimbs<Avx2>>::kernels();

}  // namespace pqbatch::x25519
