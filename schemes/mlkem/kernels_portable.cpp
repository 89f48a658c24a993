#include "batching/arithmetic/backends.h"
#include "schemes/mlkem/kem.h"

namespace pqbatch::mlkem {

const Kernels Tables::kPortable = Kem<PortableBackend>::kernels<1>();

}  // namespace pqbatch::mlkem
