#include "batching/isa/neon.h"
#include "schemes/mlkem/backends.h"
#include "schemes/mlkem/kem.h"

namespace pqbatch::mlkem {

constexpr Kernels kNeon = Kem<SimdBackend<Neon, 1>>::kernels<1>();
constexpr Kernels kNeonX2 = Kem<SimdBackend<Neon, 1>>::kernels<2>();

}  // namespace pqbatch::mlkem
