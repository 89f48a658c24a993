// The choice among a scheme's offers, for the processor at hand.
#pragma once

#include <type_traits>

#include "library/cpu.h"
#include "schemes/common/offer.h"

namespace pqbatch::library {

template <template <class> class Offers, class... Isa>
const auto& offer_of_tier(Tier tier, TagList<Isa...> /*tiers*/) {
  static_assert(sizeof...(Isa) == kTiers);
  using Offer = std::common_type_t<decltype(widest(Offers<Isa>::kAll))...>;
  static constexpr Offer kOffers[] = {widest(Offers<Isa>::kAll)...};
  return kOffers[tier];
}

template <template <class> class Offers>
const auto& chosen_offer() {
  return offer_of_tier<Offers>(chosen_tier(), TierTags{});
}

}  // namespace pqbatch::library
