// The ifma back end with its instructions written out, so that any CPU can check it.
#pragma once

#include "schemes/sidh/field/lane_arithmetic.h"
#include "schemes/sidh/field/prime_field.h"
#include "schemes/sidh/field/word_arithmetic.h"
#include "schemes/sidh/field/words_portable.h"
#include "tests/support/emulated_ifma.h"

namespace pqbatch::sidh {

template <class Prime>
using FieldOf = PrimeField<LaneArithmetic<WordArithmetic<Prime, PortableWords>, EmulatedIfma>>;

}  // namespace pqbatch::sidh
