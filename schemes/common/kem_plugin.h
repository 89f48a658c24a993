// What the descriptors of the built-in KEMs have in common; see schemes/common/plugin.h.
#pragma once

#include "schemes/common/offered_plugin.h"

namespace pqbatch::plugin {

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
