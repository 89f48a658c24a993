#pragma once

#include "batching/isa/ifma.h"
#include "schemes/sidh/field/lane_arithmetic.h"
#include "schemes/sidh/field/prime_field.h"
#include "schemes/sidh/field/word_arithmetic.h"
#include "schemes/sidh/field/words_mulx.h"
#include "schemes/sidh/field/words_portable.h"

namespace pqbatch::sidh {

// MemorySanitizer cannot follow assembly. Valgrind follows this assembly in the mulx back end.
#ifdef PQBATCH_NO_ASSEMBLY
using ScalarWords = PortableWords;
#else
using ScalarWords = MulxWords;
#endif

template <class Prime>
using FieldOf = PrimeField<LaneArithmetic<WordArithmetic<Prime, ScalarWords>, Ifma>>;

}  // namespace pqbatch::sidh
