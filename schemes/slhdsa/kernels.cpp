// Takes the items of a call to the internal functions. Compiled once for each instruction set.
#include "schemes/slhdsa/kernels.h"

#include PQBATCH_ISA_HEADER

#include "schemes/common/plugin.h"
#include "schemes/slhdsa/slh_dsa.h"
#include "schemes/slhdsa/suite_sha2.h"
#include "schemes/slhdsa/suite_shake.h"

namespace pqbatch::slhdsa {
namespace {

template <class Isa, Family F, std::size_t N>
using EngineFor = Engine<std::conditional_t<F == Family::kSha2, Sha2Suite<Isa, N, lanes_of(F)>,
                                            ShakeSuite<Isa, N, lanes_of(F)>>>;

}  // namespace

template <class Isa, Family F, std::size_t N>
std::size_t Kernels<Isa, F, N>::scratch_bytes(const Params& params) {
  return params.d * sizeof(WotsChains<EngineFor<Isa, F, N>>);
}

// Algorithm 21.
template <class Isa, Family F, std::size_t N>
int Kernels<Isa, F, N>::keygen(const Params& params, const pqbatch_call& call) {
  using E = EngineFor<Isa, F, N>;
  const OutRows pk = plugin::output(call, 0);
  const OutRows sk = plugin::output(call, 1);
  for (std::size_t first = 0; first < call.count; first += E::kLanes) {
    const std::size_t count = E::lanes_for(first, call.count);
    for (std::size_t item = first; item < first + count; ++item) {
      call.random(call.random_source, item, sk[item], 3 * N);
    }
    slh_keygen_internal<E>(params, sk.from(first), count);
    for (std::size_t item = first; item < first + count; ++item) {
      std::memcpy(pk[item], sk[item] + kPkSeed * N, 2 * N);
    }
  }
  return plugin::all_ok(call);
}

// Algorithms 22 and 23.
template <class Isa, Family F, std::size_t N>
int Kernels<Isa, F, N>::sign(const Params& params, const pqbatch_call& call, Inputs inputs,
                             bool same_key, void* scratch) {
  using E = EngineFor<Isa, F, N>;
  const InRows sk = plugin::input(call, 0);
  const bool hedged = params.standard == Standard::kSphincs31 || call.knobs[0] != 0;
  const bool cached = same_key && call.count > 1;  // one signature cannot repay the cache
  TopTreeCache<E> cache;
  if (cached) {
    typename E::Key key = load_key<E>(sk[0]);
    cache.build(params, key);
    wipe(key);
  }

  for (std::size_t item = 0; item < call.count; ++item) {
    const Message message = message_of(params, call, inputs, item);
    if (message.context.size > kMaxContextBytes) {
      call.status[item] = PQBATCH_ERROR;
      continue;
    }
    std::uint8_t opt_rand[N];
    if (hedged) {
      call.random(call.random_source, item, opt_rand, N);
    } else {
      std::memcpy(opt_rand, sk[item] + kPkSeed * N, N);
    }
    slh_sign_internal<E>(params, message, sk[item], opt_rand, cached ? &cache : nullptr,
                         static_cast<WotsChains<E>*>(scratch), plugin::output(call, 0)[item]);
    call.status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

// Algorithms 24 and 25. An item that is refused for its lengths takes no lane.
template <class Isa, Family F, std::size_t N>
int Kernels<Isa, F, N>::verify(const Params& params, const pqbatch_call& call, Inputs inputs) {
  using E = EngineFor<Isa, F, N>;
  SignedMessage group[E::kLanes];
  std::size_t item_in_lane[E::kLanes];
  std::size_t count = 0;
  for (std::size_t item = 0; item < call.count; ++item) {
    const Message message = message_of(params, call, inputs, item);
    const Bytes signature = variable_input(call, signature_input(inputs), item);
    if (message.context.size > kMaxContextBytes) {
      call.status[item] = PQBATCH_ERROR;
    } else if (signature.size != params.signature_bytes()) {
      call.status[item] = PQBATCH_REJECTED;
    } else {
      group[count] = {plugin::input(call, 0)[item], message, signature.data};
      item_in_lane[count++] = item;
    }

    if (count == E::kLanes || (count > 0 && item + 1 == call.count)) {
      bool valid[E::kLanes];
      slh_verify_internal<E>(params, group, count, valid);
      for (std::size_t lane = 0; lane < count; ++lane) {
        call.status[item_in_lane[lane]] = valid[lane] ? PQBATCH_OK : PQBATCH_REJECTED;
      }
      count = 0;
    }
  }
  return PQBATCH_OK;
}

template struct Kernels<target::Isa, Family::kSha2, 16>;
template struct Kernels<target::Isa, Family::kSha2, 24>;
template struct Kernels<target::Isa, Family::kSha2, 32>;
#if !PQBATCH_ISA_SHA256_ONLY
template struct Kernels<target::Isa, Family::kShake, 16>;
template struct Kernels<target::Isa, Family::kShake, 24>;
template struct Kernels<target::Isa, Family::kShake, 32>;
#endif

}  // namespace pqbatch::slhdsa
