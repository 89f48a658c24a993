#include "schemes/saber/backends_neon.h"
#include "schemes/saber/kem.h"

namespace pqbatch::saber {

constexpr Implementation kNeonSha3X2 = implementation<NeonBackend<NeonSha3>, 2>();

}  // namespace pqbatch::saber
