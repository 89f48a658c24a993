#include "library/saber/dispatch.h"

#include <initializer_list>

#include "library/cpu.h"

namespace pqbatch::library {
namespace {

// A name that does not fit is an error when compiling.
template <std::size_t Size>
constexpr void join(char (&name)[Size], const char* primitive, const char* implementation) {
  std::size_t length = 0;
  for (const char* part : {primitive, "/", implementation}) {
    while (*part != 0) {
      name[length++] = *part++;
    }
  }
  name[length] = 0;
}

template <class Isa>
constexpr Code code_of() {
  const auto offer = widest(saber::Offers<Isa>::kAll);
  Code code{{}, {}, offer.variants[0], generate<typename GeneratorSet<Isa>::Type>};
  join(code.saber_name, "saber", offer.name);
  join(code.gost_name, "saber-gost", offer.name);
  return code;
}

template <class... Isa>
const Code& chosen_among(TagList<Isa...> /*tiers*/) {
  static_assert(sizeof...(Isa) == kTiers);
  static constexpr Code kCodes[] = {code_of<Isa>()...};
  return kCodes[chosen_tier()];
}

}  // namespace

const Code& chosen_code() { return chosen_among(TierTags{}); }

}  // namespace pqbatch::library
