// The internal functions of SLH-DSA (FIPS 205, section 9). They are also all of SPHINCS+ 3.1.
//
// No branch or address depends on SK.seed or SK.prf, except through values that the signature
// reveals: R, the FORS public key and the XMSS roots.
#pragma once

#include "batching/base/declassify.h"
#include "batching/base/rows.h"
#include "schemes/common/message.h"
#include "schemes/slhdsa/fors.h"
#include "schemes/slhdsa/hypertree.h"

namespace pqbatch::slhdsa {

template <class E>
typename E::Key load_key(const std::uint8_t* sk) {
  return {E::load_seed(sk + kPkSeed * E::kN), E::load_node(sk + kSkSeed * E::kN)};
}

// Algorithm 18 for `count` keys, at most one a lane: adds PK.root to the three seeds in each `sk`.
template <class E>
void slh_keygen_internal(const Params& params, OutRows sk, std::size_t count) {
  typename E::Key keys[E::kLanes];
  WotsKeyPair<E> trees[E::kLanes];
  for (std::size_t item = 0; item < count; ++item) {
    keys[item] = load_key<E>(sk[item]);
    trees[item] = top_tree<E>(params, keys[item]);
  }
  typename E::Node roots[E::kLanes] = {};
  xmss_roots<E>(params, trees, count, [](const Span&, const typename E::Nodes&) {}, roots);
  for (std::size_t item = 0; item < count; ++item) {
    E::store_node(sk[item] + kPkRoot * E::kN, roots[item]);
  }
  wipe(keys);
}

// Algorithm 19. One signature fills the lanes by itself. `cache` and `chains` are as for ht_sign.
template <class E>
void slh_sign_internal(const Params& params, const Message& message, const std::uint8_t* sk,
                       const std::uint8_t* opt_rand, const TopTreeCache<E>* cache,
                       WotsChains<E>* chains, std::uint8_t* signature) {
  std::uint8_t digest[kMaxM] = {};
  E::prf_msg(sk + kSkPrf * E::kN, opt_rand, message, signature);
  E::h_msg(signature, sk + kPkSeed * E::kN, message, digest, params.m());
  declassify(digest, sizeof digest);  // a verifier gets it from R, the public key and the message
  const Leaf leaf = bottom_leaf(params, digest);

  typename E::Key key = load_key<E>(sk);
  const typename E::Node fors_pk = fors_sign<E>(params, key, leaf, digest, signature);
  ht_sign<E>(params, key, leaf, fors_pk, cache, chains, signature);
  wipe(key);
}

struct SignedMessage {
  const std::uint8_t* pk;
  Message message;
  const std::uint8_t* signature;  // of the right length
};

// Algorithm 20 for `count` items, at most one a lane. Variable time: all of it is public.
template <class E>
void slh_verify_internal(const Params& params, const SignedMessage* items, std::size_t count,
                         bool* valid) {
  typename E::Contexts contexts{};
  const std::uint8_t* signatures[E::kLanes] = {};
  std::uint8_t digests[E::kLanes][kMaxM] = {};
  Leaf leaves[E::kLanes] = {};
  for (std::size_t i = 0; i < count; ++i) {
    signatures[i] = items[i].signature;
    E::h_msg(signatures[i], items[i].pk, items[i].message, digests[i], params.m());
    leaves[i] = bottom_leaf(params, digests[i]);
    E::set(contexts.seed, i, E::load_seed(items[i].pk));
    E::set(contexts.at, i, leaves[i].template position<typename E::Scalar>());
  }

  const typename E::Nodes fors_pks =
      fors_pk_from_sig<E>(params, contexts, signatures, digests, count);
  const typename E::Nodes roots =
      ht_root_from_sig<E>(params, contexts, leaves, signatures, fors_pks, count);
  for (std::size_t i = 0; i < count; ++i) {
    std::uint8_t root[E::kN];
    E::store_lane(root, roots, i);
    valid[i] = std::memcmp(root, items[i].pk + E::kN, E::kN) == 0;
  }
}

}  // namespace pqbatch::slhdsa
