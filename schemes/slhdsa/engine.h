// The hashes of one suite in all lanes at once. The algorithms are templates over this class, `E`.
// A plural names a value in each lane; `active` says that only so many lanes, from 0, matter.
#pragma once

#include "schemes/slhdsa/lanes.h"
#include "schemes/slhdsa/node.h"
#include "schemes/slhdsa/params.h"

namespace pqbatch::slhdsa {

template <class Suite>
struct Engine : Suite, Lanes<typename Suite::Hash::Scalar, Suite::kLanes> {
  using Hash = typename Suite::Hash;
  using Core = typename Suite::Core;
  using Scalar = typename Hash::Scalar;
  using Word = Vector<Scalar, Suite::kLanes>;
  using Node = typename Hash::template Node<Scalar>;
  using Nodes = typename Hash::template Node<Word>;
  using Seed = typename Hash::template Seed<Scalar>;
  using Seeds = typename Hash::template Seed<Word>;

  static constexpr std::size_t kN = Hash::kN;
  static constexpr unsigned kLen = wots_len(kN);

  // What signing needs of a secret key.
  struct Key {
    Seed pk_seed;
    Node sk_seed;
  };

  // What all hashes of one WOTS+ or FORS key pair have in common.
  template <class W>
  struct ContextOf {
    typename Hash::template Seed<W> seed;
    Position<W> at;
  };
  using Context = ContextOf<Scalar>;
  using Contexts = ContextOf<Word>;

  // Algorithm 5, in registers. Unless null, trace[j] gets the values after j steps, for j < steps.
  static PQBATCH_NOINLINE void chain(const Seeds& seeds, const Address<Word>& address,
                                     Nodes& values, unsigned steps, Nodes* __restrict trace) {
    values = slhdsa::chain<Hash, Core>(seeds, address, values, steps,
                                       [trace](unsigned j, const Nodes& after_j) {
                                         if (trace != nullptr) {
                                           trace[j] = after_j;
                                         }
                                       });
  }

  // F. It is also PRF, given SK.seed.
  static PQBATCH_INLINE Nodes f(const Seeds& seeds, const Address<Word>& address, Nodes values) {
    chain(seeds, address, values, 1, nullptr);
    return values;
  }

  static PQBATCH_NOINLINE Nodes h(const Seeds& seeds, const Address<Word>& address,
                                  const Nodes* children, std::size_t active) {
    return Hash::t(Core{active}, seeds, address, children, 2);
  }

  static PQBATCH_NOINLINE Nodes t(const Seeds& seeds, const Address<Word>& address,
                                  const Nodes* nodes, unsigned count, std::size_t active) {
    return Hash::t(Core{active}, seeds, address, nodes, count);
  }

  static PQBATCH_INLINE Node node_in(const Nodes& nodes, std::size_t lane) {
    return Engine::template get<Node>(nodes, lane);
  }

  static PQBATCH_INLINE void load_lane(Nodes& nodes, std::size_t lane, const std::uint8_t* bytes) {
    Engine::set(nodes, lane, Suite::load_node(bytes));
  }

  static PQBATCH_INLINE void store_lane(std::uint8_t* bytes, const Nodes& nodes, std::size_t lane) {
    Suite::store_node(bytes, node_in(nodes, lane));
  }

  // How many of the things numbered `first` to `total` - 1 fit in the lanes.
  static PQBATCH_INLINE std::size_t lanes_for(std::size_t first, std::size_t total) {
    return total - first < Suite::kLanes ? total - first : Suite::kLanes;
  }
};

}  // namespace pqbatch::slhdsa
