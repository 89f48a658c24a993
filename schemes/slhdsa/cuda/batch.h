// A chunk as the kernels see it, and the hashes that they call. S is a Sha2Suite or a ShakeSuite.
#pragma once

#include "batching/gpu/hashes.h"
#include "schemes/common/message.h"
#include "schemes/slhdsa/cuda/plan.h"
#include "schemes/slhdsa/digest.h"
#include "schemes/slhdsa/node.h"

namespace pqbatch::slhdsa::cuda {

template <class S>
using NodeOf = typename S::Node;
template <class S>
using AddressOf = Address<typename S::Scalar>;
template <class S>
using PositionOf = Position<typename S::Scalar>;
template <class S>
constexpr unsigned kLen = wots_len(S::Hash::kN);

// Nodes in keys and signatures lie at multiples of n from aligned memory, and 8 divides n.
template <class S>
PQBATCH_DEVICE NodeOf<S> load_node(const std::uint8_t* bytes) {
  return S::in_byte_order(*reinterpret_cast<const NodeOf<S>*>(bytes));
}

template <class S>
PQBATCH_DEVICE void store_node(std::uint8_t* bytes, const NodeOf<S>& node) {
  *reinterpret_cast<NodeOf<S>*>(bytes) = S::in_byte_order(node);
}

template <class S>
PQBATCH_DEVICE void digits_of(const NodeOf<S>& node, std::uint8_t* digits) {
  const NodeOf<S> bytes = S::in_byte_order(node);
  wots_digits<S::Hash::kN>(reinterpret_cast<const std::uint8_t*>(&bytes), digits);
}

// What the first kernel works out for an item.
template <class S>
struct Context {
  typename S::Seed seed;
  NodeOf<S> sk_seed;
  NodeOf<S> fors_pk;   // set once the FORS roots are known
  Leaf leaves[kMaxD];  // the one that signs in each XMSS tree; for keygen, one of the top tree
  std::uint32_t fors_leaves[kMaxK];

  PQBATCH_DEVICE PositionOf<S> position(unsigned tree) const {
    return leaves[tree].template position<typename S::Scalar>();
  }

  // `steps` times F. One step is also PRF.
  PQBATCH_DEVICE_CALL NodeOf<S> walk(AddressOf<S> address, NodeOf<S> value, unsigned steps) const {
    const typename S::Seed in_registers = seed;
    PQBATCH_NO_UNROLL
    for (unsigned step = 0; step < steps; ++step) {
      value = S::Hash::template f<gpu::ThreadCore>(in_registers, address, step, value);
    }
    return value;
  }

  PQBATCH_DEVICE_CALL NodeOf<S> h(AddressOf<S> address, const NodeOf<S>* children) const {
    return S::Hash::t(typename S::Core{}, seed, address, children, 2);
  }

  PQBATCH_DEVICE_CALL NodeOf<S> t(AddressOf<S> address, const NodeOf<S>* in, unsigned count) const {
    return S::Hash::t(typename S::Core{}, seed, address, in, count);
  }
};

template <class S>
struct Batch {
  using Node = NodeOf<S>;

  Plan plan;
  const std::uint8_t* input;
  std::uint8_t* signatures;  // in the input or the output
  std::uint8_t* roots;       // the output, except for sign

  // Scratch, which kernels.cu shares out. Each array runs over the items, then as noted.
  Context<S>* contexts;
  Node* fors_roots;  // tree
  Node* xmss_roots;  // tree
  Node* nodes[2];    // tree, node: one height of a forest, and the next to be made from it
  Node* chain_ends;  // tree, leaf, chain
  Node* trails;      // layer, step, chain: every value in the chains of the leaves that sign

  PQBATCH_DEVICE std::uint8_t* signature(unsigned item) const {
    return signatures + item * plan.params.signature_bytes();
  }

  PQBATCH_DEVICE void store_root(unsigned item, const Node& root) const {
    store_node<S>(roots + std::size_t{item} * S::Hash::kN, root);
  }
};

// One task for each item: the state after PK.seed, R if it is to be signed, and all that its
// digest selects.
template <class S>
PQBATCH_DEVICE void prepare(const Batch<S>& batch, unsigned item) {
  constexpr std::size_t kN = S::Hash::kN;
  const Params& params = batch.plan.params;
  const Request& request = reinterpret_cast<const Request*>(batch.input)[item];
  Context<S>& context = batch.contexts[item];
  context.seed = S::load_seed(load_node<S>(request.key + kPkSeed * kN));
  context.sk_seed = load_node<S>(request.key + kSkSeed * kN);
  if (batch.plan.operation == Operation::kKeygen) {
    context.leaves[0] = {};
    context.leaves[0].layer = params.d - 1;
    return;
  }

  const Bytes message{batch.input + request.message_at, request.message_bytes};
  std::uint8_t* const r = batch.signature(item);
  if (batch.plan.operation == Operation::kSign) {
    S::prf_msg(request.key + kSkPrf * kN, request.opt_rand, message, r);
  }
  std::uint8_t digest[kMaxM] = {};
  S::h_msg(r, request.key + kPkSeed * kN, message, digest, params.m());
  fors_leaves(params, digest, context.fors_leaves);
  Leaf leaf = bottom_leaf(params, digest);
  for (unsigned layer = 0; layer < params.d; ++layer, leaf = leaf.above(params)) {
    context.leaves[layer] = leaf;
  }
}

// One task for each item: the FORS public key from its roots.
template <class S>
PQBATCH_DEVICE void compress_fors_roots(const Batch<S>& batch, unsigned item) {
  const unsigned k = batch.plan.params.k;
  Context<S>& context = batch.contexts[item];
  context.fors_pk =
      context.t(fors_roots_address(context.position(0)), batch.fors_roots + item * k, k);
}

}  // namespace pqbatch::slhdsa::cuda
