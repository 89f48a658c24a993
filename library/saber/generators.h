// The Kuznyechik generator, compiled for each instruction set that helps it.
#pragma once

#include "batching/isa/tags.h"
#include "batching/kuznyechik/drbg.h"

namespace pqbatch::library {

using Generate = void(kuznyechik::Generator& generator, std::uint8_t* out, std::size_t length);

template <class Isa>
void generate(kuznyechik::Generator& generator, std::uint8_t* out, std::size_t length);

// Whose generator a tier uses: its own, or that of the set which it extends.
template <class Isa>
struct GeneratorSet {
  using Type = Isa;
};
template <>
struct GeneratorSet<Avx512> : GeneratorSet<Avx2> {};
template <>
struct GeneratorSet<NeonSha3> : GeneratorSet<Neon> {};

}  // namespace pqbatch::library
