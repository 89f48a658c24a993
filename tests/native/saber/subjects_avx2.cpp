#include "batching/isa/avx2.h"
#include "tests/native/saber/subjects.h"

namespace pqbatch::saber {

constexpr Policies kAvx2Toom = PolicyFunctions<ToomBackend<Avx2>>::kPolicies;
constexpr Policies kAvx2Ntt = PolicyFunctions<NttBackend<Avx2, 1>>::kPolicies;

}  // namespace pqbatch::saber
