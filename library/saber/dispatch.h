// The choice of code for the processor at hand.
#pragma once

#include "library/saber/generators.h"
#include "schemes/saber/kernels.h"

namespace pqbatch::library {

struct Code {
  char saber_name[32];
  char gost_name[32];
  const saber::Implementation* implementation;
  Generate* generate;
};

// The widest code that can run here. It gives a tail the narrowest lanes that hold it.
const Code& chosen_code();

}  // namespace pqbatch::library
