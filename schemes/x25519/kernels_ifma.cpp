#include "batching/isa/ifma.h"
#include "schemes/x25519/batch.h"
#include "schemes/x25519/limbs_ifma.h"

namespace pqbatch::x25519 {

const Kernels Tables::kIfmaX8 = Batch<Ifma, IfmaLimbs<Ifma>>::kernels();

}  // namespace pqbatch::x25519
