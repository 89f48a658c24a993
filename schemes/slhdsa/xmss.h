// XMSS (FIPS 205, section 6): several trees at once, of any keys and layers.
#pragma once

#include "schemes/slhdsa/merkle.h"
#include "schemes/slhdsa/wots.h"

namespace pqbatch::slhdsa {

// The builder of merkle.h. A tree is named by one of its key pairs: the one that will sign, if any.
template <class E>
struct XmssBuilder {
  const WotsKeyPair<E>* trees;
  unsigned tree_height;

  typename E::Nodes leaves(const Span& span) const {
    WotsKeyPair<E> pairs[E::kLanes];
    for (std::size_t lane = 0; lane < span.count; ++lane) {
      WotsKeyPair<E>& pair = pairs[lane];
      pair = trees[(span.first + lane) >> tree_height];
      const std::uint32_t index = (span.first + lane) % (1U << tree_height);
      pair.keep = index == pair.leaf.index ? pair.keep : nullptr;
      pair.leaf.index = index;
    }
    return wots_pk_gen<E>(pairs, span.count);
  }

  typename E::Nodes parents(const Span& span, const typename E::Nodes* children) const {
    const unsigned above = tree_height - span.height;
    typename E::Contexts contexts{};
    for (std::size_t lane = 0; lane < span.count; ++lane) {
      const WotsKeyPair<E>& tree = trees[(span.first + lane) >> above];
      E::set(contexts.seed, lane, tree.key->pk_seed);
      E::set(contexts.at, lane, tree.leaf.template position<typename E::Scalar>());
    }
    const typename E::Word index = E::counting_from(span.first) & ((1U << above) - 1);
    return E::h(contexts.seed, tree_address(contexts.at, span.height, index), children, span.count);
  }
};

// Algorithm 9 (xmss_node) for the roots of `count` trees.
template <class E, class Visit>
void xmss_roots(const Params& params, const WotsKeyPair<E>* trees, std::size_t count, Visit visit,
                typename E::Node* roots) {
  XmssBuilder<E> builder{trees, params.hp};
  build_forest<E>({count, params.hp}, builder, visit, roots);
}

// Algorithm 11 (xmss_pkFromSig) for `count` items, one a lane.
template <class E>
typename E::Nodes xmss_pk_from_sig(const Params& params, const typename E::Contexts& items,
                                   const std::uint8_t* const* signatures,
                                   const typename E::Nodes& messages, std::size_t count) {
  const std::uint8_t* paths[E::kLanes] = {};
  for (std::size_t item = 0; item < count; ++item) {
    paths[item] = signatures[item] + E::kLen * E::kN;
  }
  const auto address_of = [&items](unsigned height, typename E::Word index) {
    return tree_address(items.at, height, index);
  };
  return root_from_path<E>(items.seed, address_of,
                           wots_pk_from_sig<E>(items, signatures, messages, count),
                           items.at.key_pair, paths, params.hp, count);
}

}  // namespace pqbatch::slhdsa
