// The hypertree (FIPS 205, section 7).
#pragma once

#include "schemes/slhdsa/xmss.h"

namespace pqbatch::slhdsa {

// The only tree of layer d - 1, which every signature of a key passes through.
template <class E>
PQBATCH_INLINE WotsKeyPair<E> top_tree(const Params& params, const typename E::Key& key) {
  return {&key, {0, params.d - 1, 0}, nullptr};
}

// All nodes of the top tree, as a heap: the root is node 1, and the children of i are 2i, 2i + 1.
template <class E>
struct TopTreeCache {
  std::uint8_t node[2U << kMaxHp][E::kN];

  void build(const Params& params, const typename E::Key& key) {
    const auto keep = [&](const Span& span, const typename E::Nodes& nodes) {
      for (std::size_t lane = 0; lane < span.count; ++lane) {
        E::store_lane(node[(1U << (params.hp - span.height)) + span.first + lane], nodes, lane);
      }
    };
    const WotsKeyPair<E> tree = top_tree<E>(params, key);
    typename E::Node root;
    xmss_roots<E>(params, &tree, 1, keep, &root);
  }

  void write_path(const Params& params, std::uint32_t leaf, std::uint8_t* path) const {
    for (std::uint32_t i = (1U << params.hp) + leaf; i > 1; i /= 2, path += E::kN) {
      std::memcpy(path, node[i ^ 1U], E::kN);
    }
  }
};

// Algorithms 10 and 12 (xmss_sign, ht_sign), writing into the whole `signature`.
//
// The digest fixes all d trees, so they are built together as one forest. What a layer signs is
// known only afterwards; until then `chains`, which has room for d, keeps each signing leaf's.
// `cache` may be null.
template <class E>
void ht_sign(const Params& params, const typename E::Key& key, Leaf leaf,
             const typename E::Node& message, const TopTreeCache<E>* cache, WotsChains<E>* chains,
             std::uint8_t* signature) {
  WotsKeyPair<E> signers[kMaxD];
  std::uint32_t leaves[kMaxD];
  for (unsigned layer = 0; layer < params.d; ++layer, leaf = leaf.above(params)) {
    signers[layer] = {&key, leaf, &chains[layer]};
    leaves[layer] = leaf.index;
  }

  const unsigned top = params.d - 1;
  const PathCollector<E> paths{params.hp, leaves, signature + params.xmss_path_offset(0),
                               (E::kLen + params.hp) * E::kN};
  typename E::Node roots[kMaxD];
  xmss_roots<E>(params, signers, cache != nullptr ? top : params.d, paths, roots);
  if (cache != nullptr) {
    wots_pk_gen<E>(&signers[top], 1);
    cache->write_path(params, leaves[top], signature + params.xmss_path_offset(top));
  }

  for (unsigned layer = 0; layer < params.d; ++layer) {
    wots_sign<E>(chains[layer], layer == 0 ? message : roots[layer - 1],
                 signature + params.wots_offset(layer));
    wipe(chains[layer]);
  }
}

// Algorithm 13 (ht_verify) up to its last comparison, for `count` items, one a lane: the roots that
// the whole `signatures` lead to. Each layer needs the one below, so only items run side by side.
template <class E>
typename E::Nodes ht_root_from_sig(const Params& params, typename E::Contexts items,
                                   const Leaf* bottom_leaves, const std::uint8_t* const* signatures,
                                   typename E::Nodes nodes, std::size_t count) {
  Leaf leaves[E::kLanes];
  const std::uint8_t* xmss_signatures[E::kLanes];
  for (unsigned layer = 0; layer < params.d; ++layer) {
    for (std::size_t item = 0; item < count; ++item) {
      leaves[item] = layer == 0 ? bottom_leaves[item] : leaves[item].above(params);
      E::set(items.at, item, leaves[item].template position<typename E::Scalar>());
      xmss_signatures[item] = signatures[item] + params.wots_offset(layer);
    }
    nodes = xmss_pk_from_sig<E>(params, items, xmss_signatures, nodes, count);
  }
  return nodes;
}

}  // namespace pqbatch::slhdsa
