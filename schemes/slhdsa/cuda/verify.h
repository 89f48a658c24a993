// Recomputes the root of the top tree from a signature. Variable time: all of it is public.
#pragma once

#include "schemes/slhdsa/cuda/batch.h"

namespace pqbatch::slhdsa::cuda {

// From leaf `index` up an authentication path. address(z, index) is that of each node made.
template <class S, class MakeAddress>
PQBATCH_DEVICE NodeOf<S> climb(const Context<S>& context, NodeOf<S> node, typename S::Scalar index,
                               const std::uint8_t* path, unsigned height, MakeAddress address) {
  for (unsigned z = 1; z <= height; ++z, path += S::Hash::kN) {
    NodeOf<S> children[2];
    order_children(index, node, load_node<S>(path), children);
    index /= 2;
    node = context.h(address(z, index), children);
  }
  return node;
}

// One task for each FORS tree: the loop of algorithm 17.
template <class S>
PQBATCH_DEVICE void recover_fors_root(const Batch<S>& batch, unsigned task) {
  using Scalar = typename S::Scalar;
  const Params& params = batch.plan.params;
  const unsigned tree = task % params.k;
  const Context<S>& context = batch.contexts[task / params.k];
  const std::uint8_t* const secret = batch.signature(task / params.k) + params.fors_offset(tree);
  const PositionOf<S> at = context.position(0);
  const Scalar index = (tree << params.a) + context.fors_leaves[tree];
  const NodeOf<S> leaf = context.walk(fors_tree_address(at, 0, index), load_node<S>(secret), 1);
  batch.fors_roots[task] = climb(context, leaf, index, secret + params.n, params.a,
                                 [&](unsigned z, Scalar i) { return fors_tree_address(at, z, i); });
}

// Algorithm 8 for one chain.
template <class S>
PQBATCH_DEVICE NodeOf<S> finish_chain(const Batch<S>& batch, unsigned item, unsigned layer,
                                      typename S::Scalar chain, typename S::Scalar digit) {
  const Context<S>& context = batch.contexts[item];
  const std::uint8_t* const values = batch.signature(item) + batch.plan.params.wots_offset(layer);
  return context.walk(wots_hash_address(context.position(layer), chain, digit),
                      load_node<S>(values + chain * S::Hash::kN), kW - 1 - digit);
}

// The rest of algorithm 11.
template <class S>
PQBATCH_DEVICE NodeOf<S> root_from_ends(const Batch<S>& batch, unsigned item, unsigned layer,
                                        const NodeOf<S>* ends) {
  const Params& params = batch.plan.params;
  const Context<S>& context = batch.contexts[item];
  const PositionOf<S> at = context.position(layer);
  return climb(context, context.t(wots_pk_address(at), ends, kLen<S>), at.key_pair,
               batch.signature(item) + params.xmss_path_offset(layer), params.hp,
               [&](unsigned z, typename S::Scalar i) { return tree_address(at, z, i); });
}

// One task for each item: from the FORS roots through algorithm 13.
template <class S>
PQBATCH_DEVICE void climb_layers(const Batch<S>& batch, unsigned item) {
  compress_fors_roots(batch, item);
  NodeOf<S> node = batch.contexts[item].fors_pk;
  for (unsigned layer = 0; layer < batch.plan.params.d; ++layer) {
    std::uint8_t digits[kLen<S>];
    NodeOf<S> ends[kLen<S>];
    digits_of<S>(node, digits);
    PQBATCH_NO_UNROLL
    for (unsigned chain = 0; chain < kLen<S>; ++chain) {
      ends[chain] = finish_chain(batch, item, layer, chain, digits[chain]);
    }
    node = root_from_ends(batch, item, layer, ends);
  }
  batch.store_root(item, node);
}

// The chains of one layer of a group of signatures, numbered len * signature + chain.
template <class S>
struct GroupChains {
  static constexpr unsigned kMost = most_in_group(S::Hash::kN) * kLen<S>;

  NodeOf<S> ends[kMost];
  unsigned with_digit[kW];
  unsigned placed[kW];
  std::uint16_t longest_first[kMost];
  std::uint8_t digits[kMost];

  // A counting sort by the whole block, once each signature's thread has written its digits.
  // A warp takes as long as its longest chain, so unsorted it would idle half of the time.
  PQBATCH_DEVICE void sort(unsigned count) {
    for (unsigned digit = threadIdx.x; digit < kW; digit += blockDim.x) {
      with_digit[digit] = placed[digit] = 0;
    }
    __syncthreads();
    for (unsigned chain = threadIdx.x; chain < count; chain += blockDim.x) {
      atomicAdd(&with_digit[digits[chain]], 1U);
    }
    __syncthreads();
    for (unsigned chain = threadIdx.x; chain < count; chain += blockDim.x) {
      unsigned place = atomicAdd(&placed[digits[chain]], 1U);
      for (unsigned lower = 0; lower < digits[chain]; ++lower) {
        place += with_digit[lower];
      }
      longest_first[place] = static_cast<std::uint16_t>(chain);
    }
    __syncthreads();
  }
};

// climb_layers for plan.group items at a time in each block, which has at least that many threads.
// All threads share the chains; thread i does the serial part of the group's item i, while a
// second block keeps the multiprocessor busy.
template <class S>
__global__ void __launch_bounds__(gpu::kMostThreads, 2)
    climb_layers_in_groups(const __grid_constant__ Batch<S> batch, unsigned count) {
  __shared__ GroupChains<S> chains;
  const unsigned group = batch.plan.group;
  for (unsigned first = blockIdx.x * group; first < count; first += gridDim.x * group) {
    const unsigned members = count - first < group ? count - first : group;
    const unsigned item = first + threadIdx.x;
    const bool has_item = threadIdx.x < members;
    NodeOf<S> node{};
    if (has_item) {
      compress_fors_roots(batch, item);
      node = batch.contexts[item].fors_pk;
    }
    for (unsigned layer = 0; layer < batch.plan.params.d; ++layer) {
      if (has_item) {
        digits_of<S>(node, chains.digits + threadIdx.x * kLen<S>);
      }
      chains.sort(members * kLen<S>);
      for (unsigned place = threadIdx.x; place < members * kLen<S>; place += blockDim.x) {
        const unsigned chain = chains.longest_first[place];
        chains.ends[chain] = finish_chain(batch, first + chain / kLen<S>, layer, chain % kLen<S>,
                                          chains.digits[chain]);
      }
      __syncthreads();
      if (has_item) {
        node = root_from_ends(batch, item, layer, chains.ends + threadIdx.x * kLen<S>);
      }
    }
    if (has_item) {
      batch.store_root(item, node);
    }
  }
}

}  // namespace pqbatch::slhdsa::cuda
