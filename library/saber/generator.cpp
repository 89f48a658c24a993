// Compiled once for each instruction set that has a generator of its own.
#include PQBATCH_ISA_HEADER

#include "batching/isa/target.h"
#include "library/saber/generators.h"

namespace pqbatch::library {

template <class Isa>
void generate(kuznyechik::Generator& generator, std::uint8_t* out, std::size_t length) {
  kuznyechik::generate<Isa>(generator, out, length);
}

template Generate generate<target::Isa>;

}  // namespace pqbatch::library
