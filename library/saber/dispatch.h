// The choice of code for the processor at hand.
#pragma once

#include "library/saber/generators.h"
#include "schemes/saber/kernels.h"

namespace pqbatch::library {

struct Code {
  const char* saber_name;
  const char* gost_name;
  const saber::Implementation* implementation;
  Generate* generate;
  // The stack to wipe after one or two items, and after more: over a quarter more than an operation
  // uses with gcc 12. tests/library/behaviour.c looks for what is left.
  std::size_t narrow_stack_kib;
  std::size_t wide_stack_kib;
};

// The widest code that can run here. It gives a tail the narrowest lanes that hold it.
const Code& chosen_code();

}  // namespace pqbatch::library
