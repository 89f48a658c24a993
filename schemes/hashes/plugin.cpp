// The descriptors of the hashes' block functions for one instruction set.
#include "schemes/common/plugin.h"

#include "schemes/hashes/iterate.h"
#include "schemes/hashes/kernels.h"

namespace pqbatch::hashes {
namespace {

template <plugin::Run Iterate, std::size_t StateBytes, std::size_t ResultBytes, std::size_t Lanes>
struct Primitive {
  static constexpr pqbatch_implementation describe(const char* name) {
    return plugin::implementation(name,
                                  {target::kName, PQBATCH_KIND_MAP, Lanes, target::kCpuFeatures,
                                   Lanes > 1 ? "portable" : nullptr, PQBATCH_CLAIMS_CONSTANT_TIME},
                                  IterateOperation<Iterate, StateBytes, ResultBytes>::kOperations);
  }
};

using Code = Kernels<target::Isa>;

constexpr pqbatch_implementation kImplementations[] = {
    Primitive<Code::sha256, 64, 32, target::kLanes32>::describe("sha256-block"),
#if !PQBATCH_ISA_SHA256_ONLY
    Primitive<Code::sha512, 128, 64, target::kLanes64>::describe("sha512-block"),
    Primitive<Code::keccak, 200, 200, target::kKeccakLanes>::describe("keccak-f1600"),
#endif
};

constexpr pqbatch_plugin kPlugin =
    plugin::describe(PQBATCH_COMPILER, PQBATCH_FLAGS, kImplementations);

}  // namespace
}  // namespace pqbatch::hashes

const pqbatch_plugin* pqbatch_plugin_entry() { return &pqbatch::hashes::kPlugin; }
