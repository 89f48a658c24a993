#include "batching/isa/portable.h"
#include "schemes/x25519/batch.h"

namespace pqbatch::x25519 {

const Kernels Tables::kPortable = Batch<Portable, WordLimbs<Portable>>::kernels();

}  // namespace pqbatch::x25519
