#include "schemes/saber/backends_neon.h"
#include "tests/native/saber/subjects.h"

namespace pqbatch::saber {

constexpr Policies kNeonNtt = PolicyFunctions<NeonBackend<Neon>>::kPolicies;

}  // namespace pqbatch::saber
