// Key generation (FIPS 204, Algorithms 1 and 6) on a batch.
//
// A batch is cut into groups. All the hashes of a group share the Keccak lanes, and its items take
// turns at the arithmetic. Constant time, but for what is public: rho, and which half bytes the
// sampler of secrets drops.
#pragma once

#include "schemes/common/signature_batch.h"
#include "schemes/mldsa/matrix.h"
#include "schemes/mldsa/ntt.h"

namespace pqbatch::mldsa {

// An object is the working memory of one call, and wipes it when it goes.
template <class Backend>
class KeyGenerator {
  using Isa = typename Backend::Isa;
  using P = WidePoly<Isa>;

 public:
  static PQBATCH_NOINLINE void run(const Params& params, const KeygenBatch& batch,
                                   std::size_t group_size) {
    KeyGenerator generator(params, batch);
    for (std::size_t first = 0; first < batch.count; first += group_size) {
      generator.make_group(first,
                           batch.count - first < group_size ? batch.count - first : group_size);
    }
  }

  KeyGenerator(const KeyGenerator&) = delete;
  KeyGenerator& operator=(const KeyGenerator&) = delete;

 private:
  KeyGenerator(const Params& params, const KeygenBatch& batch) : p_(params), batch_(batch) {}
  ~KeyGenerator() {
    wipe(items_);
    wipe(s1_, p_.l);
    wipe(s2_);
    wipe(t_);
  }

  struct Item {
    Task task;
    std::uint8_t xi[kSeedBytes];
    struct {
      std::uint8_t rho[kSeedBytes];
      std::uint8_t rho_prime[kDigestBytes];
      std::uint8_t k[kSeedBytes];
    } seeds;
  };

  PQBATCH_NOINLINE void make_group(std::size_t first, std::size_t size) {
    const OutRows pk = batch_.pk.from(first);
    const OutRows sk = batch_.sk.from(first);
    for (std::size_t n = 0; n < size; ++n) {
      Item& item = items_[n];
      batch_.random.draw(batch_.random.source, first + n, item.xi, kSeedBytes);
      hashes_.h(item.task, {item.xi, nullptr, 0, p_.k | p_.l << 8U, 2},
                reinterpret_cast<std::uint8_t*>(&item.seeds), sizeof item.seeds);
    }
    for (std::size_t n = 0; n < size; ++n) {
      Item& item = items_[n];
      hashes_.finish(item.task);
      declassify(item.seeds.rho, kSeedBytes);  // it is part of the public key
      std::memcpy(pk[n], item.seeds.rho, kSeedBytes);
      std::memcpy(sk[n], item.seeds.rho, kSeedBytes);
      std::memcpy(sk[n] + Params::kKInSk, item.seeds.k, kSeedBytes);
      hashes_.expand_s(item.task, item.seeds.rho_prime, sk[n] + p_.s1_in_sk(0));
    }
    matrix_.start(pk[0]);
    for (std::size_t n = 0; n < size; ++n) {
      hashes_.finish(items_[n].task);
      make_t(pk[n], sk[n], n + 1 < size ? pk[n + 1] : nullptr);
    }
    for (std::size_t n = 0; n < size; ++n) {
      hashes_.h(items_[n].task, Hashes<Backend>::seeded(pk[n], p_.pk_bytes()),
                sk[n] + Params::kTrInSk, kDigestBytes);
    }
    for (std::size_t n = 0; n < size; ++n) {
      hashes_.finish(items_[n].task);
    }
  }

  // t = A s1 + s2, from the secrets in sk. `next_rho` is null for a group's last item.
  PQBATCH_INLINE void make_t(std::uint8_t* pk, std::uint8_t* sk, const std::uint8_t* next_rho) {
    static_assert(Ntt<Isa>::kExcess + kMlDsa65.eta < kQ, "pack_t takes the sum");
    for (std::size_t j = 0; j < p_.l; ++j) {
      Encoding<Backend>::unpack_s(p_, sk + p_.s1_in_sk(j), s1_[j]);
      Ntt<Isa>::forward(s1_[j], s1_[j]);
    }
    for (std::size_t i = 0; i < p_.k; ++i) {
      Ntt<Isa>::multiply(p_.l, matrix_.row(i), s1_, t_);
      if (next_rho != nullptr) {
        matrix_.replace(i, next_rho);
      }
      Encoding<Backend>::unpack_s(p_, sk + p_.s2_in_sk(i), s2_);
      for (std::size_t v = 0; v < P::kVectors; ++v) {
        t_.vectors[v] += s2_.vectors[v];
      }
      Encoding<Backend>::pack_t(t_, pk + Params::t1_in_pk(i), sk + p_.t0_in_sk(i));
    }
  }

  const Params p_;
  const KeygenBatch batch_;
  Hashes<Backend> hashes_{p_};
  MatrixRows<Backend> matrix_{p_, hashes_};
  Item items_[Backend::kLanes];
  P s1_[kMaxL];
  P s2_;
  P t_;
};

}  // namespace pqbatch::mldsa
