#include "schemes/mlkem/backends.h"
#include "schemes/mlkem/kem.h"

namespace pqbatch::mlkem {

constexpr Kernels kPortable = Kem<PortableBackend>::kernels<1>();

}  // namespace pqbatch::mlkem
