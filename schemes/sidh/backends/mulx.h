#pragma once

#include "schemes/sidh/field/prime_field.h"
#include "schemes/sidh/field/word_arithmetic.h"
#include "schemes/sidh/field/words_mulx.h"

namespace pqbatch::sidh {

template <class Prime>
using FieldOf = PrimeField<WordArithmetic<Prime, MulxWords>>;

}  // namespace pqbatch::sidh
