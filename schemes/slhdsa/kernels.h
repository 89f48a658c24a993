// What the descriptors (plugin.cpp) know of the code for one instruction set (kernels.cpp).
#pragma once

#include <pqbatch/plugin.h>

#include "batching/isa/target.h"
#include "schemes/slhdsa/inputs.h"

namespace pqbatch::slhdsa {

constexpr std::size_t lanes_of(Family family) {
  return family == Family::kSha2 ? target::kLanes32 : target::kKeccakLanes;
}

template <class Isa, Family F, std::size_t N>
struct Kernels {
  // Bytes of memory that `sign` needs, with the alignment of malloc and any contents.
  static std::size_t scratch_bytes(const Params& params);

  static int keygen(const Params& params, const pqbatch_call& call);
  static int sign(const Params& params, const pqbatch_call& call, Inputs inputs, bool same_key,
                  void* scratch);
  static int verify(const Params& params, const pqbatch_call& call, Inputs inputs);
};

}  // namespace pqbatch::slhdsa
