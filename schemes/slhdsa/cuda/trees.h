// Builds FORS and XMSS trees, and leaves authentication paths in the signatures on the way.
//
// The trees of one kind in a chunk are a forest. Its nodes at each height are numbered across all
// trees and items, so the children of node i are nodes 2i and 2i + 1 of the height below.
#pragma once

#include "schemes/slhdsa/cuda/wots.h"

namespace pqbatch::slhdsa::cuda {

enum class Forest { kFors, kXmss };

PQBATCH_INLINE unsigned height_of(const Plan& plan, Forest forest) {
  return forest == Forest::kFors ? plan.params.a : plan.params.hp;
}

PQBATCH_INLINE unsigned trees_in(const Plan& plan, Forest forest) {
  return forest == Forest::kFors ? plan.params.k : plan.xmss_trees();
}

// One tree. Its functions take the forest's numbers for nodes.
template <class S>
class Tree {
 public:
  using Node = NodeOf<S>;
  using Scalar = typename S::Scalar;

  // The tree that has node `number` at height `z`.
  PQBATCH_DEVICE Tree(const Batch<S>& batch, Forest forest, unsigned z, unsigned number)
      : batch_(batch),
        fors_(forest == Forest::kFors),
        height_(height_of(batch.plan, forest)),
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a forest with a node has a tree
        item_((number >> (height_ - z)) / trees_in(batch.plan, forest)),
        tree_((number >> (height_ - z)) % trees_in(batch.plan, forest)),
        context_(batch.contexts[item_]) {}

  // Algorithms 14 and 15 for a leaf. The secret of the chosen leaf goes into the signature.
  PQBATCH_DEVICE Node fors_leaf(unsigned number) const {
    const PositionOf<S> at = context_.position(0);
    const Scalar index = fors_index(0, number);
    const Node secret = context_.walk(fors_prf_address(at, index), context_.sk_seed, 1);
    if (index_of(0, number) == chosen_leaf()) {
      store_node<S>(batch_.signature(item_) + batch_.plan.params.fors_offset(tree_), secret);
    }
    return kept(0, number, context_.walk(fors_tree_address(at, 0, index), secret, 1));
  }

  // Algorithm 6 by one thread.
  PQBATCH_DEVICE Node wots_leaf(unsigned number) const {
    const PositionOf<S> at = key_pair(number);
    Node ends[kLen<S>];
    PQBATCH_NO_UNROLL
    for (Scalar chain = 0; chain < kLen<S>; ++chain) {
      ends[chain] = wots_value(context_, at, chain, kW - 1);
    }
    return wots_leaf(number, ends);
  }

  PQBATCH_DEVICE Node wots_leaf(unsigned number, const Node* ends) const {
    return kept(0, number, context_.t(wots_pk_address(key_pair(number)), ends, kLen<S>));
  }

  PQBATCH_DEVICE Node parent(unsigned z, unsigned number, const Node* children) const {
    const AddressOf<S> address =
        fors_ ? fors_tree_address(context_.position(0), z, fors_index(z, number))
              : tree_address(context_.position(tree_), z, Scalar{index_of(z, number)});
    return kept(z, number, context_.h(address, children));
  }

 private:
  PQBATCH_DEVICE unsigned index_of(unsigned z, unsigned number) const {
    return number & ((1U << (height_ - z)) - 1);
  }

  PQBATCH_DEVICE Scalar fors_index(unsigned z, unsigned number) const {
    return (tree_ << (height_ - z)) + index_of(z, number);
  }

  PQBATCH_DEVICE unsigned chosen_leaf() const {
    return fors_ ? context_.fors_leaves[tree_] : context_.leaves[tree_].index;
  }

  PQBATCH_DEVICE PositionOf<S> key_pair(unsigned number) const {
    PositionOf<S> at = context_.position(tree_);
    at.key_pair = index_of(0, number);
    return at;
  }

  // Every node passes through here once, and goes into the output if that has a place for it.
  PQBATCH_DEVICE Node kept(unsigned z, unsigned number, const Node& node) const {
    const Params& params = batch_.plan.params;
    if (batch_.plan.operation == Operation::kKeygen) {
      if (z == height_) {
        batch_.store_root(item_, node);
      }
    } else if ((index_of(z, number) ^ 1U) == chosen_leaf() >> z) {
      const std::size_t path =
          fors_ ? params.fors_offset(tree_) + params.n : params.xmss_path_offset(tree_);
      store_node<S>(batch_.signature(item_) + path + z * params.n, node);
    }
    return node;
  }

  const Batch<S>& batch_;
  bool fors_;
  unsigned height_;
  unsigned item_;
  unsigned tree_;  // within the item
  const Context<S>& context_;
};

// Where the nodes at the bottom of a pass come from.
enum class Source { kSecrets, kChainEnds, kNodes };

// Takes a forest from height `from` to height `to`. Both may be 0, which makes the leaves.
template <class S>
struct Pass {
  Forest forest;
  Source source;
  unsigned from;
  unsigned to;
  const NodeOf<S>* in;  // unused with kSecrets
  NodeOf<S>* out;
};

// One task for each node at height `to`: algorithms 9 and 15, with a stack in place of recursion.
template <class S>
PQBATCH_DEVICE_CALL void build_subtree(const Batch<S>& batch, const Pass<S>& pass, unsigned top) {
  const Tree<S> tree(batch, pass.forest, pass.to, top);
  NodeOf<S> stack[k256s.a + 1];  // heights fall towards its top, so the last two are siblings
  unsigned size = 0;
  const unsigned span = pass.to - pass.from;
  for (unsigned bottom = top << span; bottom < (top + 1) << span; ++bottom) {
    if (pass.source == Source::kNodes) {
      stack[size++] = pass.in[bottom];
    } else if (pass.source == Source::kChainEnds) {
      stack[size++] = tree.wots_leaf(bottom, pass.in + std::size_t{bottom} * kLen<S>);
    } else {
      stack[size++] =
          pass.forest == Forest::kFors ? tree.fors_leaf(bottom) : tree.wots_leaf(bottom);
    }
    for (unsigned z = pass.from, number = bottom; z < pass.to && number % 2 == 1; --size) {
      number /= 2;
      // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): an odd node's sibling is on the stack
      stack[size - 2] = tree.parent(++z, number, stack + size - 2);
    }
  }
  pass.out[top] = stack[0];
}

constexpr unsigned kMergeHeights = 8;
constexpr unsigned kMergeThreads = 1U << (kMergeHeights - 1);

// A pass of 1 to kMergeHeights heights from stored nodes, `count` of them at the first new height.
// A block takes neighbouring nodes whichever trees they are in, and its lowest threads stay busy,
// so small trees share warps.
template <class S>
__global__ void __launch_bounds__(kMergeThreads)
    merge_in_shared_memory(const __grid_constant__ Batch<S> batch,
                           const __grid_constant__ Pass<S> pass, unsigned count) {
  __shared__ NodeOf<S> rows[2][kMergeThreads];  // in turn, so one barrier a height is enough
  for (unsigned z = pass.from + 1, width = kMergeThreads; z <= pass.to; ++z, width /= 2) {
    const unsigned number = blockIdx.x * width + threadIdx.x;
    if (threadIdx.x < width && number < count) {
      const NodeOf<S>* const children =
          z == pass.from + 1 ? pass.in + 2 * number : rows[(z - 1) % 2] + 2 * threadIdx.x;
      const NodeOf<S> node = Tree<S>(batch, pass.forest, z, number).parent(z, number, children);
      (z == pass.to ? pass.out[number] : rows[z % 2][threadIdx.x]) = node;
    }
    count /= 2;
    __syncthreads();
  }
}

}  // namespace pqbatch::slhdsa::cuda
