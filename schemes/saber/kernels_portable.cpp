#include "batching/isa/portable.h"
#include "schemes/saber/backends.h"
#include "schemes/saber/kem.h"

namespace pqbatch::saber {

constexpr Implementation kPortable = implementation<ToomBackend<Portable>, 1>();

}  // namespace pqbatch::saber
