// Merkle trees in lanes, for XMSS and FORS alike.
#pragma once

#include "schemes/slhdsa/engine.h"

namespace pqbatch::slhdsa {

// Trees of one height in a row. The nodes at each height are numbered across all of them, so the
// children of node i are 2i and 2i + 1, and the lanes stay full almost up to the roots.
struct Forest {
  std::size_t trees;
  unsigned height;
};

// Up to a vector of consecutive nodes of a forest.
struct Span {
  unsigned height;
  std::size_t first;
  std::size_t count;
};

// Algorithms 9 and 15 (xmss_node, fors_node) on every tree, for their roots. It takes the leaves in
// order, and climbs from each span as far as it has the siblings. With no recursion, the C library
// can bound its stack.
//   builder.leaves(span), builder.parents(span, children)  make the nodes of a span
//   visit(span, nodes)                                     sees every node that is made
template <class E, class Builder, class Visit>
void build_forest(const Forest& forest, Builder& builder, Visit visit, typename E::Node* roots) {
  const auto width = [&](unsigned height) { return forest.trees << (forest.height - height); };
  const auto span_at = [&](unsigned height, std::size_t first) {
    return Span{height, first, E::lanes_for(first, width(height))};
  };
  typename E::Nodes waiting[kMaxHeight];  // at each height, a span that lacks its right neighbour

  for (std::size_t leaf = 0; leaf < width(0); leaf += E::kLanes) {
    Span span = span_at(0, leaf);
    typename E::Nodes nodes = builder.leaves(span);
    visit(span, nodes);
    while (span.height < forest.height) {
      const bool is_left = span.first % (2 * E::kLanes) == 0;
      if (is_left && span.first + E::kLanes < width(span.height)) {
        waiting[span.height] = nodes;
        break;
      }
      typename E::Nodes children[2] = {is_left ? nodes : waiting[span.height], nodes};
      E::unzip(children[0], children[1]);
      span = span_at(span.height + 1, span.first / (2 * E::kLanes) * E::kLanes);
      nodes = builder.parents(span, children);
      visit(span, nodes);
    }
    for (std::size_t lane = 0; span.height == forest.height && lane < span.count; ++lane) {
      roots[span.first + lane] = E::node_in(nodes, lane);
    }
  }
}

// A visitor that writes out one authentication path of each tree as its nodes go by.
template <class E>
struct PathCollector {
  unsigned tree_height;
  const std::uint32_t* leaves;  // one for each tree, counted within it
  std::uint8_t* paths;
  std::size_t path_stride;

  void operator()(const Span& span, const typename E::Nodes& nodes) const {
    const unsigned above = tree_height - span.height;
    if (above == 0) {
      return;
    }
    const std::size_t end = span.first + span.count;
    for (std::size_t tree = span.first >> above; tree << above < end; ++tree) {
      const std::size_t sibling = (tree << above) + ((leaves[tree] >> span.height) ^ 1U);
      if (span.first <= sibling && sibling < end) {
        E::store_lane(paths + tree * path_stride + span.height * E::kN, nodes,
                      sibling - span.first);
      }
    }
  }
};

// The loop of algorithms 11 and 17: from leaf `index` up its authentication path to the root, with
// a tree of its own in each active lane. address_of(height, index) names a node.
template <class E, class AddressOf>
typename E::Nodes root_from_path(const typename E::Seeds& seeds, AddressOf address_of,
                                 typename E::Nodes nodes, typename E::Word index,
                                 const std::uint8_t* const* paths, unsigned tree_height,
                                 std::size_t active) {
  typename E::Nodes siblings{};
  for (unsigned height = 0; height < tree_height; ++height) {
    for (std::size_t lane = 0; lane < E::kLanes && lane < active; ++lane) {
      E::load_lane(siblings, lane, paths[lane] + height * E::kN);
    }
    typename E::Nodes children[2];
    order_children(index, nodes, siblings, children);
    index >>= 1U;
    nodes = E::h(seeds, address_of(height + 1, index), children, active);
  }
  return nodes;
}

}  // namespace pqbatch::slhdsa
