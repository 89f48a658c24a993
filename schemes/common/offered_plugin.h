// Describes a scheme's offers for the instruction set at hand; see schemes/common/plugin.h.
#pragma once

#include <iterator>
#include <utility>

#include "batching/isa/target.h"
#include "schemes/common/offer.h"
#include "schemes/common/plugin.h"

namespace pqbatch::plugin {

template <class Code>
constexpr Traits traits_of(const Offer<Code>& offer, std::uint32_t kind, std::uint32_t flags) {
  return {offer.name, kind, offer.lanes, target::kCpuFeatures, offer.baseline, flags};
}

// Implementations<0, 1, ...>::kAll has those of all the offers.
template <template <std::size_t...> class Implementations, std::size_t... N>
constexpr pqbatch_plugin describe_offers(std::index_sequence<N...> /*offers*/) {
  return describe(PQBATCH_COMPILER, PQBATCH_FLAGS, Implementations<N...>::kAll);
}

}  // namespace pqbatch::plugin
