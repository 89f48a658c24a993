// The Kuznyechik generator, compiled for each instruction set that helps it.
#pragma once

#include "batching/kuznyechik/drbg.h"

namespace pqbatch::library {

using Generate = void(kuznyechik::Generator& generator, std::uint8_t* out, std::size_t length);

// For any processor of the architecture.
Generate generate_baseline;
Generate generate_avx2;

}  // namespace pqbatch::library
