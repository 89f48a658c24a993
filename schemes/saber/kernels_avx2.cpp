#include "batching/isa/avx2.h"
#include "schemes/saber/backends.h"
#include "schemes/saber/kem.h"

namespace pqbatch::saber {

constexpr Implementation kAvx2 = implementation<NttBackend<Avx2, 1>, 1>();
constexpr Implementation kAvx2X4 = implementation<NttBackend<Avx2, 1>, 4>();
constexpr Implementation kAvx2Paper = implementation<ToomBackend<Avx2>, 1>();
constexpr Implementation kAvx2X4Paper = implementation<ToomBackend<Avx2>, 4>();

}  // namespace pqbatch::saber
