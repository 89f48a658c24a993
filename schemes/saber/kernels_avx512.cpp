#include "batching/isa/avx512.h"
#include "schemes/saber/backends.h"
#include "schemes/saber/kem.h"

namespace pqbatch::saber {

// With rotations and 32 registers, Keccak on two lanes is faster than scalar Keccak on one.
constexpr Implementation kAvx512X8 = implementation<NttBackend<Avx512, 2>, 8>();

}  // namespace pqbatch::saber
