#include "schemes/mldsa/dsa.h"

namespace pqbatch::mldsa {

const Kernels Tables::kPortable = Dsa<PortableBackend, 1>::kernels();

}  // namespace pqbatch::mldsa
