// An implementation that a scheme offers for an instruction set. Its plug-ins and its C library
// both read these, so neither has a list of instruction sets of its own.
#pragma once

#include <cstddef>
#include <cstdint>

#include "batching/isa/tags.h"

namespace pqbatch {

// Code is the scheme's table of functions.
template <class Code>
struct Offer {
  const char* name;
  std::uint32_t lanes;
  const char* baseline;  // what its batching gain is measured against; null for itself
  std::size_t variant_count;
  const Code* variants[4];  // the default, then those that knobs choose

  template <class... Variants>
  constexpr Offer(const char* name, std::uint32_t lanes, const char* baseline,
                  const Variants&... variants)
      : name(name),
        lanes(lanes),
        baseline(baseline),
        variant_count(sizeof...(variants)),
        variants{&variants...} {}
};

// Offers are listed in rising order of lanes.
template <class Code, std::size_t Count>
constexpr Offer<Code> widest(const Offer<Code> (&offers)[Count]) {
  return offers[Count - 1];
}

}  // namespace pqbatch
