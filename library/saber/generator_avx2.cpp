#include "batching/isa/avx2.h"
#include "library/saber/generators.h"

namespace pqbatch::library {

void generate_avx2(kuznyechik::Generator& generator, std::uint8_t* out, std::size_t length) {
  kuznyechik::generate<Avx2>(generator, out, length);
}

}  // namespace pqbatch::library
