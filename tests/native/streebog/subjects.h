// Each Streebog behind a plain function.
#pragma once

#include "batching/streebog/streebog.h"
#include "tests/native/batching/cases.h"

namespace pqbatch::test {

struct StreebogSubject {
  std::size_t lanes;
  void (*hash)(InRows in, std::size_t length, OutRows out, std::size_t digest_bytes,
               std::size_t count);
};

template <class Isa, std::size_t Lanes>
void hash_rows(InRows in, std::size_t length, OutRows out, std::size_t digest_bytes,
               std::size_t count) {
  streebog::hash<Isa, Lanes>(spread<Lanes>(in, count), length, spread<Lanes>(out, count),
                             digest_bytes);
}

template <class Isa, std::size_t Lanes>
constexpr StreebogSubject kStreebog = {Lanes, hash_rows<Isa, Lanes>};

}  // namespace pqbatch::test
