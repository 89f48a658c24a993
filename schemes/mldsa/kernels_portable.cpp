#include "schemes/mldsa/dsa.h"

namespace pqbatch::mldsa {

const Kernels Tables::kPortable = Dsa<PortableBackend, 1>::kKernels;

}  // namespace pqbatch::mldsa
