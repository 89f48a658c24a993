// What every processor of the target architecture can run.
#pragma once

#include "schemes/sidh/field/prime_field.h"
#include "schemes/sidh/field/word_arithmetic.h"
#ifdef __aarch64__
#include "schemes/sidh/field/words_aarch64.h"
#else
#include "schemes/sidh/field/words_portable.h"
#endif

namespace pqbatch::sidh {

#ifdef __aarch64__
using BaselineWords = Aarch64Words;
#else
using BaselineWords = PortableWords;
#endif

template <class Prime>
using FieldOf = PrimeField<WordArithmetic<Prime, BaselineWords>>;

}  // namespace pqbatch::sidh
