#include "schemes/saber/backends_neon.h"
#include "schemes/saber/kem.h"

namespace pqbatch::saber {

constexpr Implementation kNeon = implementation<NeonBackend<Neon>, 1>();
constexpr Implementation kNeonX2 = implementation<NeonBackend<Neon>, 2>();
constexpr Implementation kNeonX4 = implementation<NeonBackend<Neon>, 4>();
constexpr Implementation kNeonPaper = implementation<SaberX2Backend<Neon>, 1>();
constexpr Implementation kNeonX2Paper = implementation<SaberX2Backend<Neon>, 2>();
constexpr Implementation kNeonX4Paper = implementation<SaberX2Backend<Neon>, 4>();

}  // namespace pqbatch::saber
