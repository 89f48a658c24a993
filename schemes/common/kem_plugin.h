// What the descriptors of the built-in KEMs have in common; see schemes/common/plugin.h.
#pragma once

#include <iterator>
#include <utility>

#include "batching/isa/target.h"
#include "schemes/common/offer.h"
#include "schemes/common/plugin.h"

namespace pqbatch::plugin {

template <class Code>
constexpr Traits kem_traits(const Offer<Code>& offer, std::uint32_t flags) {
  return {offer.name, PQBATCH_KIND_KEM, offer.lanes, target::kCpuFeatures, offer.baseline, flags};
}

template <std::size_t PkBytes, std::size_t SkBytes, std::size_t CtBytes, std::size_t SsBytes>
struct KemFields {
  static constexpr pqbatch_field kPk[] = {field("pk", PkBytes)};
  static constexpr pqbatch_field kSk[] = {field("sk", SkBytes, PQBATCH_FIELD_SECRET)};
  static constexpr pqbatch_field kSs[] = {field("ss", SsBytes, PQBATCH_FIELD_SECRET)};
  static constexpr pqbatch_field kCt = field("ct", CtBytes);
  static constexpr pqbatch_field kPkSk[] = {kPk[0], kSk[0]};
  static constexpr pqbatch_field kCtSs[] = {kCt, kSs[0]};
  static constexpr pqbatch_field kSkCt[] = {kSk[0], kCt};

  // The inputs of the same-key forms.
  static constexpr pqbatch_field kSharedPk[] = {field("pk", PkBytes, PQBATCH_FIELD_SHARED)};
  static constexpr pqbatch_field kSharedSkCt[] = {
      field("sk", SkBytes, PQBATCH_FIELD_SECRET | PQBATCH_FIELD_SHARED), kCt};
};

}  // namespace pqbatch::plugin
