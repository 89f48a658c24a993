// WOTS+ chains from their secrets, and WOTS+ signatures.
#pragma once

#include "schemes/slhdsa/cuda/batch.h"

namespace pqbatch::slhdsa::cuda {

// The value `steps` along a chain.
template <class S>
PQBATCH_DEVICE NodeOf<S> wots_value(const Context<S>& context, const PositionOf<S>& at,
                                    typename S::Scalar chain, unsigned steps) {
  const NodeOf<S> secret = context.walk(wots_prf_address(at, chain), context.sk_seed, 1);
  return context.walk(wots_hash_address(at, chain, {}), secret, steps);
}

// One task for each chain of each leaf of each XMSS tree: most of the work of keygen and sign.
//
// Which value of a chain signs is not known until the tree below is built. So the leaves that will
// sign store all 16, and all layers can be built at once with no hash done twice.
template <class S, class Core>
struct WalkChains {
  Batch<S> batch;

  PQBATCH_DEVICE void operator()(unsigned task) const {
    using Scalar = typename S::Scalar;
    const Plan& plan = batch.plan;
    const Scalar chain = task % kLen<S>;
    const unsigned leaf = task / kLen<S> & ((1U << plan.params.hp) - 1);
    const unsigned number = task / kLen<S> >> plan.params.hp;  // of the tree, in the chunk
    const Context<S>& context = batch.contexts[number / plan.xmss_trees()];
    PositionOf<S> at = context.position(number % plan.xmss_trees());
    const bool writer = threadIdx.x % Core::kWidth == 0;
    const bool signs = writer && plan.operation == Operation::kSign && at.key_pair == leaf;
    at.key_pair = leaf;

    const typename S::Seed seed = context.seed;
    NodeOf<S> value =
        S::Hash::template f<Core>(seed, wots_prf_address(at, chain), 0, context.sk_seed);
    const AddressOf<S> address = wots_hash_address(at, chain, Scalar{});
    const std::size_t trail = std::size_t{number} * kW * kLen<S> + chain;
    PQBATCH_NO_UNROLL
    for (unsigned step = 0; step < kW - 1; ++step) {
      if (signs) {
        batch.trails[trail + step * kLen<S>] = value;
      }
      value = S::Hash::template f<Core>(seed, address, step, value);
    }
    if (signs) {
      batch.trails[trail + (kW - 1) * kLen<S>] = value;
    }
    if (writer) {
      batch.chain_ends[task] = value;
    }
  }
};

// The WOTS+ signature of one layer of one item, `number` being d * item + layer.
template <class S>
struct WotsSignature {
  const Context<S>& context;
  unsigned layer;
  std::uint8_t* values;
  std::uint8_t digits[kLen<S>];

  PQBATCH_DEVICE WotsSignature(const Batch<S>& batch, unsigned number)
      : context(batch.contexts[number / batch.plan.params.d]),
        layer(number % batch.plan.params.d),
        values(batch.signature(number / batch.plan.params.d) +
               batch.plan.params.wots_offset(layer)) {
    digits_of<S>(layer == 0 ? context.fors_pk : batch.xmss_roots[number - 1], digits);
  }

  PQBATCH_DEVICE void set(unsigned chain, const NodeOf<S>& value) const {
    store_node<S>(values + chain * S::Hash::kN, value);
  }
};

// One task for each chain of each layer: algorithm 7 from the values that WalkChains stored.
template <class S>
PQBATCH_DEVICE void pick_wots_value(const Batch<S>& batch, unsigned task) {
  const unsigned chain = task % kLen<S>;
  const std::size_t number = task / kLen<S>;
  const WotsSignature<S> signature(batch, number);
  signature.set(chain, batch.trails[(number * kW + signature.digits[chain]) * kLen<S> + chain]);
}

// One task for each layer: algorithm 7 from the secrets, for the levels that store no chains.
template <class S>
PQBATCH_DEVICE void sign_layer(const Batch<S>& batch, unsigned number) {
  const WotsSignature<S> signature(batch, number);
  const PositionOf<S> at = signature.context.position(signature.layer);
  PQBATCH_NO_UNROLL
  for (unsigned chain = 0; chain < kLen<S>; ++chain) {
    signature.set(chain, wots_value(signature.context, at, chain, signature.digits[chain]));
  }
}

}  // namespace pqbatch::slhdsa::cuda
