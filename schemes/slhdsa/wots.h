// WOTS+ (FIPS 205, section 5), with chains in the lanes.
#pragma once

#include "batching/base/declassify.h"
#include "batching/base/wipe.h"
#include "schemes/slhdsa/digest.h"
#include "schemes/slhdsa/engine.h"

namespace pqbatch::slhdsa {

// Every value of every chain of one key pair. Secret: it can sign any message.
template <class E>
struct WotsChains {
  typename E::Node value[E::kLen][kW];
};

template <class E>
struct WotsKeyPair {
  const typename E::Key* key;
  Leaf leaf;
  WotsChains<E>* keep;  // where to leave its chains, or null
};

// Algorithm 6 (wots_pkGen) for `count` key pairs, at most one a lane. Where that leaves room, the
// lanes hold several copies of the key pairs, each copy on another chain.
template <class E>
PQBATCH_NOINLINE typename E::Nodes wots_pk_gen(const WotsKeyPair<E>* pairs, std::size_t count) {
  using Word = typename E::Word;
  using Scalar = typename E::Scalar;
  typename E::Contexts contexts;
  typename E::Nodes sk_seeds;
  Word copy_of_lane;
  bool keep_any = false;
  for (std::size_t lane = 0; lane < E::kLanes; ++lane) {
    const WotsKeyPair<E>& pair = pairs[lane % count];
    E::set(contexts.seed, lane, pair.key->pk_seed);
    E::set(contexts.at, lane, pair.leaf.template position<Scalar>());
    E::set(sk_seeds, lane, pair.key->sk_seed);
    E::set(copy_of_lane, lane, static_cast<Scalar>(lane / count));
    keep_any |= pair.keep != nullptr;
  }

  const unsigned copies = E::kLanes / count;
  typename E::Nodes ends[E::kLen];
  typename E::Nodes trace[kW];
  typename E::Nodes& values = trace[kW - 1];
  for (unsigned first = 0; first < E::kLen; first += copies) {
    const Word chains = copy_of_lane + first;
    values = E::f(contexts.seed, wots_prf_address(contexts.at, chains), sk_seeds);
    E::chain(contexts.seed, wots_hash_address(contexts.at, chains, Word{}), values, kW - 1,
             keep_any ? trace : nullptr);
    for (unsigned copy = 0; copy < copies && first + copy < E::kLen; ++copy) {
      ends[first + copy] = E::select(values, E::counting_from(copy * count));
      for (std::size_t i = 0; keep_any && i < count; ++i) {
        for (unsigned step = 0; pairs[i].keep != nullptr && step < kW; ++step) {
          pairs[i].keep->value[first + copy][step] = E::node_in(trace[step], copy * count + i);
        }
      }
    }
  }
  wipe(sk_seeds);
  if (keep_any) {
    wipe(trace);
  }
  return E::t(contexts.seed, wots_pk_address(contexts.at), ends, E::kLen, count);
}

template <class E>
PQBATCH_INLINE void digits_of(const typename E::Node& message, std::uint8_t* digits) {
  std::uint8_t bytes[E::kN];
  E::store_node(bytes, message);
  wots_digits<E::kN>(bytes, digits);
}

// Algorithm 7 (wots_sign), with no hashing left to do. The message is public: a verifier
// recomputes it from the signature.
template <class E>
void wots_sign(const WotsChains<E>& chains, const typename E::Node& message, std::uint8_t* out) {
  std::uint8_t digits[E::kLen];
  digits_of<E>(message, digits);
  declassify(digits, sizeof digits);  // of that public message
  for (unsigned chain = 0; chain < E::kLen; ++chain) {
    E::store_node(out + chain * E::kN, chains.value[chain][digits[chain]]);
  }
}

// A chain to finish, packed so that one store puts it in a lane.
struct ChainJob {
  static constexpr unsigned kChainShift = 8;
  static constexpr unsigned kStepShift = 16;

  static PQBATCH_INLINE std::uint32_t pack(unsigned item, unsigned chain, unsigned step) {
    return item | (chain << kChainShift) | (step << kStepShift);
  }
  template <class Word>
  static PQBATCH_INLINE Word item(Word job) {
    return job & 0xFFU;
  }
  template <class Word>
  static PQBATCH_INLINE Word chain(Word job) {
    return (job >> kChainShift) & 0xFFU;
  }
  template <class Word>
  static PQBATCH_INLINE Word step(Word job) {
    return job >> kStepShift;
  }
};

// Lists the chains of the first `count` messages, longest first, by a counting sort on the digits.
// Returns how many of them have a step to take.
template <class E>
std::size_t list_chains(const typename E::Nodes& messages, std::size_t count, std::uint32_t* jobs) {
  std::uint8_t digits[E::kLanes][E::kLen];
  unsigned place[kW + 1] = {};
  for (std::size_t item = 0; item < count; ++item) {
    digits_of<E>(E::node_in(messages, item), digits[item]);
    for (const std::uint8_t digit : digits[item]) {
      ++place[digit + 1];
    }
  }
  for (unsigned digit = 1; digit < kW; ++digit) {
    place[digit] += place[digit - 1];
  }
  const std::size_t unfinished = place[kW - 1];
  for (std::size_t item = 0; item < count; ++item) {
    for (unsigned chain = 0; chain < E::kLen; ++chain) {
      const unsigned digit = digits[item][chain];
      jobs[place[digit]++] = ChainJob::pack(item, chain, digit);
    }
  }
  return unfinished;
}

// Algorithm 8 (wots_pkFromSig) for `count` items, one a lane. Their chains share all the lanes: a
// lane takes the next chain as soon as its own ends. Taking the longest first makes lanes end
// together, so that refills are few and little is idle at the end. Variable time.
template <class E>
typename E::Nodes wots_pk_from_sig(const typename E::Contexts& items,
                                   const std::uint8_t* const* signatures,
                                   const typename E::Nodes& messages, std::size_t count) {
  using Scalar = typename E::Scalar;
  std::uint32_t jobs[E::kLanes * E::kLen];
  const std::size_t unfinished = list_chains<E>(messages, count, jobs);
  const auto start_of = [signatures](std::uint32_t job) {
    return E::load_node(signatures[ChainJob::item(job)] + ChainJob::chain(job) * E::kN);
  };
  typename E::Nodes ends[E::kLen] = {};
  for (std::size_t i = unfinished; i < count * E::kLen; ++i) {
    E::set(ends[ChainJob::chain(jobs[i])], ChainJob::item(jobs[i]), start_of(jobs[i]));
  }

  typename E::Word running{};
  typename E::Nodes values{};
  unsigned ending_at[kW] = {};  // sets of lanes, by time mod w; no chain has w steps to go
  unsigned idle = (1U << E::kLanes) - 1;
  unsigned now = 0;
  for (std::size_t started = 0, ended = 0; ended < unfinished;) {
    for (; idle != 0 && started < unfinished; idle &= idle - 1) {
      const unsigned lane = __builtin_ctz(idle);
      const std::uint32_t job = jobs[started++];
      E::set(running, lane, Scalar{job});
      E::set(values, lane, start_of(job));
      ending_at[(now + kW - 1 - ChainJob::step(job)) % kW] |= 1U << lane;
    }

    unsigned steps = 1;
    while (ending_at[(now + steps) % kW] == 0) {
      ++steps;
    }
    const typename E::Contexts contexts = E::select(items, ChainJob::item(running));
    E::chain(contexts.seed,
             wots_hash_address(contexts.at, ChainJob::chain(running), ChainJob::step(running)),
             values, steps, nullptr);
    running += steps << ChainJob::kStepShift;
    now += steps;

    idle = std::exchange(ending_at[now % kW], 0);
    for (unsigned lanes = idle; lanes != 0; lanes &= lanes - 1, ++ended) {
      const unsigned lane = __builtin_ctz(lanes);
      const auto job = E::template get<Scalar>(running, lane);
      E::set(ends[ChainJob::chain(job)], ChainJob::item(job), E::node_in(values, lane));
    }
  }
  return E::t(items.seed, wots_pk_address(items.at), ends, E::kLen, count);
}

}  // namespace pqbatch::slhdsa
