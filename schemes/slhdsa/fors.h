// FORS (FIPS 205, section 8).
#pragma once

#include "batching/base/wipe.h"
#include "schemes/slhdsa/digest.h"
#include "schemes/slhdsa/merkle.h"

namespace pqbatch::slhdsa {

// The builder of merkle.h, with the same key pair in all lanes.
template <class E>
struct ForsBuilder {
  typename E::Contexts contexts;
  typename E::Nodes sk_seeds;

  // Algorithm 14 (fors_skGen).
  typename E::Nodes secrets(typename E::Word index) const {
    return E::f(contexts.seed, fors_prf_address(contexts.at, index), sk_seeds);
  }

  typename E::Nodes leaves(const Span& span) const {
    const typename E::Word index = E::counting_from(span.first);
    return E::f(contexts.seed, fors_tree_address(contexts.at, 0, index), secrets(index));
  }

  typename E::Nodes parents(const Span& span, const typename E::Nodes* children) const {
    return E::h(contexts.seed,
                fors_tree_address(contexts.at, span.height, E::counting_from(span.first)), children,
                span.count);
  }
};

// Algorithm 16 (fors_sign), writing into the whole `signature`. Returns the FORS public key, which
// the standard recomputes from the signature.
template <class E>
typename E::Node fors_sign(const Params& params, const typename E::Key& key, const Leaf& leaf,
                           const std::uint8_t* digest, std::uint8_t* signature) {
  using Scalar = typename E::Scalar;
  std::uint32_t leaves[kMaxK];
  fors_leaves(params, digest, leaves);
  const typename E::Context context{key.pk_seed, leaf.position<Scalar>()};
  ForsBuilder<E> builder{E::template broadcast<typename E::Contexts>(context),
                         E::template broadcast<typename E::Nodes>(key.sk_seed)};

  for (unsigned first = 0; first < params.k; first += E::kLanes) {
    const unsigned count = E::lanes_for(first, params.k);
    typename E::Word index{};
    for (unsigned lane = 0; lane < count; ++lane) {
      E::set(index, lane, Scalar{((first + lane) << params.a) + leaves[first + lane]});
    }
    typename E::Nodes secrets = builder.secrets(index);
    for (unsigned lane = 0; lane < count; ++lane) {
      E::store_lane(signature + params.fors_offset(first + lane), secrets, lane);
    }
    wipe(secrets);  // spare lanes hold one that is not revealed
  }

  const PathCollector<E> paths{params.a, leaves, signature + params.fors_offset(0) + E::kN,
                               (1 + params.a) * E::kN};
  typename E::Node roots[kMaxK];
  build_forest<E>({params.k, params.a}, builder, paths, roots);
  wipe(builder.sk_seeds);

  typename E::Nodes inputs[kMaxK];
  for (unsigned tree = 0; tree < params.k; ++tree) {
    inputs[tree] = E::template broadcast<typename E::Nodes>(roots[tree]);
  }
  const typename E::Contexts& contexts = builder.contexts;
  return E::node_in(E::t(contexts.seed, fors_roots_address(contexts.at), inputs, params.k, 1), 0);
}

// Algorithm 17 (fors_pkFromSig) for `count` items, one a lane, given their whole `signatures`.
// The k trees of all items share the lanes.
template <class E>
typename E::Nodes fors_pk_from_sig(const Params& params, const typename E::Contexts& items,
                                   const std::uint8_t* const* signatures,
                                   const std::uint8_t (*digests)[kMaxM], std::size_t count) {
  using Scalar = typename E::Scalar;
  using Word = typename E::Word;
  std::uint32_t leaves[E::kLanes][kMaxK];
  for (std::size_t item = 0; item < count; ++item) {
    fors_leaves(params, digests[item], leaves[item]);
  }

  typename E::Nodes roots[kMaxK] = {};
  for (unsigned first = 0; first < count * params.k; first += E::kLanes) {
    const unsigned active = E::lanes_for(first, count * params.k);
    Word item_of_lane{};
    Word index{};
    typename E::Nodes nodes{};
    const std::uint8_t* paths[E::kLanes];
    for (unsigned lane = 0; lane < active; ++lane) {
      const unsigned item = (first + lane) / params.k;
      const unsigned tree = (first + lane) % params.k;
      const std::uint8_t* const secret = signatures[item] + params.fors_offset(tree);
      E::set(item_of_lane, lane, Scalar{item});
      E::set(index, lane, Scalar{(tree << params.a) + leaves[item][tree]});
      E::load_lane(nodes, lane, secret);
      paths[lane] = secret + E::kN;
    }

    const typename E::Contexts contexts = E::select(items, item_of_lane);
    const auto address_of = [&contexts](unsigned height, Word node) {
      return fors_tree_address(contexts.at, height, node);
    };
    nodes = E::f(contexts.seed, address_of(0, index), nodes);
    nodes = root_from_path<E>(contexts.seed, address_of, nodes, index, paths, params.a, active);
    for (unsigned lane = 0; lane < active; ++lane) {
      E::set(roots[(first + lane) % params.k], (first + lane) / params.k, E::node_in(nodes, lane));
    }
  }
  return E::t(items.seed, fors_roots_address(items.at), roots, params.k, count);
}

}  // namespace pqbatch::slhdsa
