// The cipher and the generator behind plain functions.
#pragma once

#include "batching/kuznyechik/drbg.h"
#include "tests/native/batching/cases.h"

namespace pqbatch::test {

struct KuznyechikSubject {
  void (*encrypt)(const std::uint8_t* key, std::uint8_t* blocks, std::size_t count);
  void (*generate)(kuznyechik::Generator& generator, std::uint8_t* out, std::size_t length);
};

template <class Isa>
void encrypt_blocks(const std::uint8_t* key, std::uint8_t* blocks, std::size_t count) {
  kuznyechik::Cipher<Isa>(key).encrypt(blocks, count);
}

template <class Isa>
constexpr KuznyechikSubject kKuznyechikOf = {encrypt_blocks<Isa>, kuznyechik::generate<Isa>};

}  // namespace pqbatch::test
