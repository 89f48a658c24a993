// Whether keccak::permute has code of its own for an instruction set. A loop over permutations
// calls it then, and otherwise does better by inlining keccak::round.
#pragma once

#include <type_traits>

namespace pqbatch {

struct Neon;

template <class Isa>
constexpr bool kHasOwnKeccak = std::is_base_of_v<Neon, Isa>;

}  // namespace pqbatch
