#include "batching/isa/avx512.h"
#include "tests/native/saber/subjects.h"

namespace pqbatch::saber {

constexpr Policies kAvx512Ntt = PolicyFunctions<NttBackend<Avx512, 2>>::kPolicies;

}  // namespace pqbatch::saber
