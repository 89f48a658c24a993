// The names of the instruction sets' tags. Safe in baseline code, unlike their definitions.
#pragma once

namespace pqbatch {

struct Portable;
struct Mulx;
struct ShaNi;
struct Avx2;
struct Avx512;
struct Ifma;
struct Neon;
struct NeonSha2;
struct NeonSha3;
struct NeonSha512;

template <class... Isa>
struct TagList {};

}  // namespace pqbatch
