// The tag of x86's MULX, ADCX and ADOX, which kernels reach through assembly.
#pragma once

#include "batching/isa/portable.h"

namespace pqbatch {

struct Mulx : Portable {};

}  // namespace pqbatch
