// Saber's key encapsulation on a batch: the Fujisaki-Okamoto transform with implicit rejection.
//
// A batch is cut into groups. The items of a group are hashed side by side and take turns at the
// arithmetic, which fills the registers with the coefficients of one item. Constant time.
#pragma once

#include "batching/base/constant_time.h"
#include "batching/base/prefetch.h"
#include "schemes/saber/gost.h"
#include "schemes/saber/kernels.h"
#include "schemes/saber/pke.h"

namespace pqbatch::saber {

// A Backend names an Isa, a Codec, a Multiplier, Hashes<lanes>, and kFewestLanes, the narrowest
// hashes worth using.
template <class P, class Backend>
class Kem {
 public:
  template <std::size_t Lanes>
  static constexpr Kernels kernels() {
    return {keygen<Lanes>, encaps<Lanes>, decaps<Lanes>};
  }

 private:
  using Isa = typename Backend::Isa;
  using Cpa = Pke<P, Isa, typename Backend::Codec, typename Backend::Multiplier>;
  template <std::size_t Lanes>
  using Hashes = typename Backend::template Hashes<Lanes>;

  // The public key in use: the one that the whole batch shares, or else each item's in turn.
  struct Key {
    typename Cpa::PublicKey polys;
    std::uint8_t hash[kSeedBytes];  // if it is shared, for encapsulation
    bool is_shared;

    // A batch of one has nothing to share, and overlaps more of its hashes without.
    Key(InRows keys, std::size_t count) : is_shared(keys.stride == 0 && count > 1) {}
  };

  // The inputs and outputs of the hashes of one group.
  template <std::size_t Lanes>
  struct Buffers {
    alignas(64) std::uint8_t matrix[Lanes][P::kMatrixBytes];
    struct {
      std::uint8_t noise[Lanes][P::kNoiseBytes];
      std::uint8_t coins[Lanes][2 * kSeedBytes];
      std::uint8_t m_hpk[Lanes][2 * kSeedBytes];  // m | H(pk)
      std::uint8_t k_r[Lanes][2 * kSeedBytes];    // k | r
      std::uint8_t k_hct[Lanes][2 * kSeedBytes];  // k | H(ct)
    } secret;

    ~Buffers() { wipe(secret); }
  };

  // Items `first` to first + size - 1 of the batch, hashed in Lanes lanes.
  template <std::size_t Lanes>
  struct Group {
    std::size_t first;
    std::size_t size;
    NextGroup next;
  };

  // Calls job(group) for each. A tail takes the narrowest lanes that hold it.
  template <std::size_t Lanes, class Job>
  static void for_each_group(std::size_t first, std::size_t count, const Job& job) {
    constexpr std::size_t kNarrower = Lanes > Backend::kFewestLanes ? Lanes / 2 : 0;
    while (count - first > kNarrower) {
      const std::size_t size = count - first < Lanes ? count - first : Lanes;
      job(Group<Lanes>{first, size, {size, count - first - size}});
      first += size;
    }
    if constexpr (kNarrower > 0) {
      for_each_group<kNarrower>(first, count, job);
    }
  }

  template <std::size_t Lanes>
  static void keygen(std::size_t count, Random random, OutRows pk, OutRows sk) {
    Cpa cpa;
    for_each_group<Lanes>(0, count, [&](auto group) {
      keygen_group(group, cpa, random, pk.from(group.first), sk.from(group.first));
    });
  }

  template <std::size_t Lanes>
  static void encaps(std::size_t count, Random random, InRows pk, OutRows ct, OutRows ss) {
    Cpa cpa;
    Key key(pk, count);
    if (key.is_shared) {
      read_shared_key(cpa, pk, key, true);
    }
    for_each_group<Lanes>(0, count, [&](auto group) {
      encaps_group(group, cpa, key, random, pk.from(group.first), ct.from(group.first),
                   ss.from(group.first));
    });
  }

  template <std::size_t Lanes>
  static void decaps(std::size_t count, InRows sk, InRows ct, OutRows ss) {
    Cpa cpa;
    Key key(sk, count);
    typename Cpa::SecretKey shared_s;
    if (key.is_shared) {
      read_shared_key(cpa, sk + P::kPkInSk, key, false);
      cpa.read_secret_key(sk[0], shared_s);
    }
    for_each_group<Lanes>(0, count, [&](auto group) {
      decaps_group(group, cpa, key, shared_s, sk.from(group.first), ct.from(group.first),
                   ss.from(group.first));
    });
    if (key.is_shared) {
      wipe(shared_s);
    }
  }

  static PQBATCH_NOINLINE void read_shared_key(Cpa& cpa, InRows pk, Key& key, bool with_hash) {
    Hashes<Backend::kFewestLanes> hashes(1);
    std::uint8_t matrix[P::kMatrixBytes];
    hashes.start_matrix(pk + P::kSeedInPk, {matrix, 0}, P::kMatrixBytes);
    if (with_hash) {
      hashes.h(pk, P::kPkBytes, {key.hash, 0});
    }
    hashes.finish_matrix();
    cpa.read_public_key(matrix, pk[0], key.polys);
  }

  template <std::size_t Lanes>
  static PQBATCH_NOINLINE void keygen_group(Group<Lanes> group, Cpa& cpa, Random random, OutRows pk,
                                            OutRows sk) {
    Hashes<Lanes> hashes(group.size);
    Buffers<Lanes> buffers;
    if (group.size == 0) {
      __builtin_unreachable();  // or gcc warns that the coins may be read before they are drawn
    }
    const OutRows d = rows_of(buffers.secret.coins);
    const OutRows e = d + kSeedBytes;
    for (std::size_t i = 0; i < group.size; ++i) {
      random.draw(random.source, group.first + i, d[i], kSeedBytes);
      random.draw(random.source, group.first + i, e[i], kSeedBytes);
      random.draw(random.source, group.first + i, sk[i] + P::kZInSk, kSeedBytes);
    }
    hashes.expand(d, pk + P::kSeedInPk, kSeedBytes);
    hashes.start_matrix(pk + P::kSeedInPk, rows_of(buffers.matrix), P::kMatrixBytes);
    hashes.expand(e, rows_of(buffers.secret.noise), P::kNoiseBytes);
    hashes.finish_matrix();
    for (std::size_t i = 0; i < group.size; ++i) {
      group.next.prefetch(sk, i, P::kSkBytes);
      cpa.keygen(buffers.matrix[i], buffers.secret.noise[i], pk[i], sk[i]);
      group.next.prefetch(pk, i, P::kPkBytes);
      std::memcpy(sk[i] + P::kPkInSk, pk[i], P::kPkBytes);
    }
    hashes.h(pk, P::kPkBytes, sk + P::kPkHashInSk);
  }

  template <std::size_t Lanes>
  static PQBATCH_NOINLINE void encaps_group(Group<Lanes> group, Cpa& cpa, Key& key, Random random,
                                            InRows pk, OutRows ct, OutRows ss) {
    Hashes<Lanes> hashes(group.size);
    Buffers<Lanes> buffers;
    auto& [noise, coins, m_hpk, k_r, k_hct] = buffers.secret;
    if (!key.is_shared) {
      hashes.start_matrix(pk + P::kSeedInPk, rows_of(buffers.matrix), P::kMatrixBytes);
      hashes.h(pk, P::kPkBytes, rows_of(m_hpk) + kSeedBytes);
    }
    for (std::size_t i = 0; i < group.size; ++i) {
      random.draw(random.source, group.first + i, coins[i], kSeedBytes);
      if (key.is_shared) {
        std::memcpy(m_hpk[i] + kSeedBytes, key.hash, kSeedBytes);
      }
    }
    hashes.h(rows_of(coins), kSeedBytes, rows_of(m_hpk));
    derive_coins(hashes, buffers);
    for (std::size_t i = 0; i < group.size; ++i) {
      group.next.prefetch(pk, i, P::kPkBytes);
      encrypt(cpa, key, buffers.matrix[i], pk[i], m_hpk[i], noise[i], ct[i]);
      group.next.prefetch(ct, i, P::kCtBytes);
      std::memcpy(k_hct[i], k_r[i], kSeedBytes);
    }
    hashes.h(ct, P::kCtBytes, rows_of(k_hct) + kSeedBytes);
    hashes.h(rows_of(k_hct), 2 * kSeedBytes, ss);
  }

  template <std::size_t Lanes>
  static PQBATCH_NOINLINE void decaps_group(Group<Lanes> group, Cpa& cpa, Key& key,
                                            const typename Cpa::SecretKey& shared_s, InRows sk,
                                            InRows ct, OutRows ss) {
    Hashes<Lanes> hashes(group.size);
    Buffers<Lanes> buffers;
    auto& [noise, coins, m_hpk, k_r, k_hct] = buffers.secret;
    const InRows pk = sk + P::kPkInSk;
    if (!key.is_shared) {
      hashes.start_matrix(pk + P::kSeedInPk, rows_of(buffers.matrix), P::kMatrixBytes);
    }
    hashes.h(ct, P::kCtBytes, rows_of(k_hct) + kSeedBytes);
    for (std::size_t i = 0; i < group.size; ++i) {
      group.next.prefetch(ct, i, P::kCtBytes);
      if (key.is_shared) {
        cpa.decrypt(shared_s, ct[i], m_hpk[i]);
      } else {
        cpa.decrypt(sk[i], ct[i], m_hpk[i]);
      }
      std::memcpy(m_hpk[i] + kSeedBytes, sk[i] + P::kPkHashInSk, kSeedBytes);
    }
    derive_coins(hashes, buffers);
    std::uint8_t again[P::kCtBytes];
    for (std::size_t i = 0; i < group.size; ++i) {
      group.next.prefetch(sk, i, P::kSkBytes);
      encrypt(cpa, key, buffers.matrix[i], pk[i], m_hpk[i], noise[i], again);
      const std::uint64_t rejected = mask_if_different<P::kCtBytes>(ct[i], again);
      select<kSeedBytes>(rejected, sk[i] + P::kZInSk, k_r[i], k_hct[i]);
    }
    wipe(again);
    hashes.h(rows_of(k_hct), 2 * kSeedBytes, ss);
  }

  // k | r = G(m | H(pk)), then all that encryption takes from SHAKE128.
  template <std::size_t Lanes>
  static void derive_coins(Hashes<Lanes>& hashes, Buffers<Lanes>& buffers) {
    auto& [noise, coins, m_hpk, k_r, k_hct] = buffers.secret;
    hashes.g(rows_of(m_hpk), rows_of(k_r));
    hashes.expand(rows_of(k_r) + kSeedBytes, rows_of(noise), P::kNoiseBytes);
    hashes.finish_matrix();
  }

  // Under the shared key if there is one, else under the item's own `matrix` and `pk`.
  static void encrypt(Cpa& cpa, Key& key, const std::uint8_t* matrix, const std::uint8_t* pk,
                      const std::uint8_t* m, const std::uint8_t* noise, std::uint8_t* ct) {
    if (!key.is_shared) {
      cpa.read_public_key(matrix, pk, key.polys);
    }
    cpa.encrypt(key.polys, m, noise, ct);
  }
};

template <class Backend, std::size_t Lanes>
constexpr Implementation implementation() {
  return {{Kem<LightSaber, Backend>::template kernels<Lanes>(),
           Kem<Saber, Backend>::template kernels<Lanes>(),
           Kem<FireSaber, Backend>::template kernels<Lanes>()},
          Kem<Saber, GostBackend<Backend>>::template kernels<Lanes>()};
}

}  // namespace pqbatch::saber
