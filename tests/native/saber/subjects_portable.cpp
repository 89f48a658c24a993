#include "tests/native/saber/subjects.h"

namespace pqbatch::saber {

constexpr Policies kPortableToom = PolicyFunctions<ToomBackend<Portable>>::kPolicies;

}  // namespace pqbatch::saber
