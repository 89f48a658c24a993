// Each Streebog behind a plain function.
#pragma once

#include "batching/streebog/streebog.h"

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

// In rising order of lanes.
extern const StreebogSubject kAvx2Streebogs[3];
extern const StreebogSubject kAvx512Streebogs[3];
extern const StreebogSubject kNeonStreebogs[3];
extern const StreebogSubject kNeonSha3Streebogs[3];

}  // namespace pqbatch::test
