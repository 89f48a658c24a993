#include "library/saber/generators.h"
#ifdef __aarch64__
#include "batching/isa/neon.h"
#endif

namespace pqbatch::library {

void generate_baseline(kuznyechik::Generator& generator, std::uint8_t* out, std::size_t length) {
#ifdef __aarch64__
  kuznyechik::generate<Neon>(generator, out, length);
#else
  kuznyechik::generate<Portable>(generator, out, length);
#endif
}

}  // namespace pqbatch::library
