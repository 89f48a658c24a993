#pragma once

#include "batching/ifma.h"
#include "schemes/sidh/field/lane_arithmetic.h"
#include "schemes/sidh/field/prime_field.h"
#include "schemes/sidh/field/word_arithmetic.h"
#include "schemes/sidh/field/words_mulx.h"

namespace pqbatch::sidh {

template <class Prime>
using FieldOf = PrimeField<LaneArithmetic<WordArithmetic<Prime, MulxWords>, Ifma>>;

}  // namespace pqbatch::sidh
