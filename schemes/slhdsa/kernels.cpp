// Takes the items of a batch to the internal functions. Compiled once for each instruction set.
#include "schemes/slhdsa/kernels.h"

#include PQBATCH_ISA_HEADER

#include "batching/isa/target.h"
#include "schemes/slhdsa/slh_dsa.h"
#include "schemes/slhdsa/suite_sha2.h"
#include "schemes/slhdsa/suite_shake.h"

namespace pqbatch::slhdsa {
namespace {

// Algorithm 21.
template <class E>
void keygen(const Params& params, const KeygenBatch& batch) {
  for (std::size_t first = 0; first < batch.count; first += E::kLanes) {
    const std::size_t count = E::lanes_for(first, batch.count);
    for (std::size_t item = first; item < first + count; ++item) {
      batch.random.draw(batch.random.source, item, batch.sk[item], 3 * E::kN);
    }
    slh_keygen_internal<E>(params, batch.sk.from(first), count);
    for (std::size_t item = first; item < first + count; ++item) {
      std::memcpy(batch.pk[item], batch.sk[item] + kPkSeed * E::kN, 2 * E::kN);
    }
  }
}

// Algorithms 22 and 23.
template <class E>
void sign(const Params& params, const SigningBatch& batch) {
  const bool cached = batch.sk.stride == 0 && batch.count > 1;  // one signature cannot repay it
  TopTreeCache<E> cache;
  if (cached) {
    typename E::Key key = load_key<E>(batch.sk[0]);
    cache.build(params, key);
    wipe(key);
  }

  WotsChains<E> chains[E::kN == k256f.n ? k256f.d : kMaxD];
  for (std::size_t item = 0; item < batch.count; ++item) {
    const Message message = batch.messages[item];
    if (!message.is_within_limits()) {
      std::memset(batch.sig[item], 0, params.signature_bytes());
      batch.status[item] = kBadMessage;
      continue;
    }
    std::uint8_t opt_rand[E::kN];
    if (batch.is_hedged) {
      batch.random.draw(batch.random.source, item, opt_rand, E::kN);
    } else {
      std::memcpy(opt_rand, batch.sk[item] + kPkSeed * E::kN, E::kN);
    }
    slh_sign_internal<E>(params, message, batch.sk[item], opt_rand, cached ? &cache : nullptr,
                         chains, batch.sig[item]);
    batch.status[item] = kAccepted;
  }
}

// Algorithms 24 and 25. An item that is refused for its lengths takes no lane.
template <class E>
void verify(const Params& params, const VerifyingBatch& batch) {
  SignedMessage group[E::kLanes];
  std::size_t item_in_lane[E::kLanes];
  std::size_t count = 0;
  for (std::size_t item = 0; item < batch.count; ++item) {
    const Message message = batch.messages[item];
    batch.status[item] = batch.screen(item, message, params.signature_bytes());
    if (batch.status[item] == kAccepted) {
      group[count] = {batch.pk[item], message, batch.sig[item]};
      item_in_lane[count++] = item;
    }

    if (count == E::kLanes || (count > 0 && item + 1 == batch.count)) {
      bool valid[E::kLanes];
      slh_verify_internal<E>(params, group, count, valid);
      for (std::size_t lane = 0; lane < count; ++lane) {
        batch.status[item_in_lane[lane]] = valid[lane] ? kAccepted : kRefused;
      }
      count = 0;
    }
  }
}

// Not variables, which the bound on the C library's stack would take for further tables.
template <class E>
constexpr Kernels kernels_of() {
  return {keygen<E>, sign<E>, verify<E>};
}

template <std::size_t N>
using Sha2 = Engine<Sha2Suite<target::Isa, N, target::kLanes32>>;

template <std::size_t N>
using Shake = Engine<ShakeSuite<target::Isa, N, target::kKeccakLanes>>;

}  // namespace

constexpr Table tables::PQBATCH_ISA_TAG = {{
    kernels_of<Sha2<16>>(),
    kernels_of<Sha2<24>>(),
    kernels_of<Sha2<32>>(),
#if !PQBATCH_ISA_SHA256_ONLY
    kernels_of<Shake<16>>(),
    kernels_of<Shake<24>>(),
    kernels_of<Shake<32>>(),
#endif
}};

}  // namespace pqbatch::slhdsa
