// ML-KEM (FIPS 203, sections 6 and 7) on a batch.
//
// A batch is cut into groups. All the hashes of a group share the Keccak lanes, and its items take
// turns at the arithmetic, which fills the registers with the coefficients of one item.
// Constant time, but for what is public: the seeds rho, and whether a key passes its check.
#pragma once

#include "batching/base/declassify.h"
#include "batching/base/prefetch.h"
#include "schemes/mlkem/kernels.h"
#include "schemes/mlkem/pke.h"

namespace pqbatch::mlkem {

// A Backend names an Isa, a Codec, a Rejection, and the kLanes and kNarrowLanes of a SpongePool.
// An object is the working memory of one call, and wipes it when it goes.
template <class Backend>
class Kem {
 public:
  // With groups of up to Backend::kLanes items.
  template <std::size_t GroupSize>
  static constexpr Kernels kernels() {
    static_assert(GroupSize <= Backend::kLanes);
    return {on_batch<GroupSize, &Kem::keygen>, on_batch<GroupSize, &Kem::encaps>,
            on_batch<GroupSize, &Kem::decaps>, on_batch<GroupSize, &Kem::check_ek>,
            on_batch<GroupSize, &Kem::check_dk>};
  }

  Kem(const Kem&) = delete;
  Kem& operator=(const Kem&) = delete;

 private:
  explicit Kem(const Params& params) : p_(params), pke_(params) {}

  // Items `first` to first + size - 1 of the batch.
  struct Group {
    std::size_t first;
    std::size_t size;
    NextGroup next;

    // How many of them, from its start, bring a key that no earlier item had.
    PQBATCH_INLINE std::size_t new_keys(InRows keys) const {
      return keys.stride != 0 ? size : first == 0 ? 1 : 0;
    }
  };

  // The place in its group of the item that brought the key of item i.
  static PQBATCH_INLINE std::size_t owner(InRows keys, std::size_t i) {
    return keys.stride != 0 ? i : 0;
  }

  // The inputs and outputs of the hashes of one item.
  struct Item {
    Noise noise;
    std::uint8_t coins[2 * kSeedBytes];  // d | z, or m
    std::uint8_t seeds[2 * kSeedBytes];  // from G: rho | sigma, or K | r
    std::uint8_t ek_hash[kSeedBytes];
    std::uint8_t rejection_key[kSeedBytes];
  };

  // The same member of every Item, given that of the first.
  static PQBATCH_INLINE OutRows each(std::uint8_t* first) { return {first, sizeof(Item)}; }

  template <std::size_t GroupSize, auto Operation, class... Arguments>
  static void on_batch(const Params& params, std::size_t count, Arguments... arguments) {
    Kem kem(params);
    for (std::size_t first = 0; first < count; first += GroupSize) {
      const std::size_t size = count - first < GroupSize ? count - first : GroupSize;
      (kem.*Operation)({first, size, {size, count - first - size}}, arguments...);
    }
    wipe(kem.items_, count < GroupSize ? count : GroupSize);
  }

  // Algorithms 19, 16 and the hashes of 13.
  PQBATCH_NOINLINE void keygen(Group group, Random random, OutRows ek, OutRows dk) {
    ek = ek.from(group.first);
    dk = dk.from(group.first);
    for (std::size_t i = 0; i < group.size; ++i) {
      random.draw(random.source, group.first + i, items_[i].coins, 2 * kSeedBytes);
      std::memcpy(dk[i] + p_.z_in_dk(), items_[i].coins + kSeedBytes, kSeedBytes);
    }
    hashes_.g(group.size, each(items_->coins), p_.k, each(items_->seeds));
    hashes_.finish();
    for (std::size_t i = 0; i < group.size; ++i) {
      std::memcpy(ek[i] + p_.rho_in_ek(), items_[i].seeds, kSeedBytes);
      declassify(ek[i] + p_.rho_in_ek(), kSeedBytes);  // rho is part of the public key
    }
    hashes_.start_matrices(p_.k, ek + p_.rho_in_ek(), group.size, false);
    make_noise(group, 2 * p_.k, 0);
    // A lone key has no other to be hashed beside, so its hash starts beside its own later rows.
    const bool is_alone = Backend::kLanes > 1 && group.size == 1;
    for (std::size_t i = 0; i < group.size; ++i) {
      group.next.prefetch(dk, i, p_.dk_bytes());
      pke_.write_secret_key(items_[i].noise, dk[i]);
      for (std::size_t row = 0; row < p_.k; ++row) {
        if (is_alone && row > 0) {
          hashes_.h_so_far(ek[i], row * kPolyBytes, nullptr);
        }
        pke_.write_key_row(row, hashes_.row(i, row), ek[i]);
      }
      std::memcpy(dk[i] + p_.ek_in_dk(), ek[i], p_.ek_bytes());
      group.next.prefetch(ek, i, p_.ek_bytes());
    }
    const OutRows digests = dk + p_.hash_in_dk();
    is_alone ? hashes_.h_so_far(ek[0], p_.ek_bytes(), digests[0])
             : hashes_.h(group.size, ek, p_.ek_bytes(), digests);
    hashes_.finish();
  }

  // Algorithms 20 and 17.
  PQBATCH_NOINLINE void encaps(Group group, Random random, InRows ek, OutRows ct, OutRows ss,
                               std::int32_t* status) {
    ek = ek.from(group.first);
    const std::size_t new_keys = group.new_keys(ek);
    start_on_keys(ek, new_keys);
    for (std::size_t i = 0; i < group.size; ++i) {
      random.draw(random.source, group.first + i, items_[i].coins, kSeedBytes);
    }
    hashes_.finish();
    const InRows ek_hashes{items_->ek_hash, owner(ek, 1) * sizeof(Item)};
    hashes_.g(group.size, each(items_->coins), ek_hashes, each(items_->seeds));
    hashes_.finish();
    make_noise(group, p_.k, p_.k + 1);
    for (std::size_t i = 0; i < group.size; ++i) {
      const std::size_t n = group.first + i;
      group.next.prefetch(ek, i, p_.ek_bytes());
      status[n] = i < new_keys ? status_of(pke_.read_public_key(ek[i])) : status[0];
      pke_.encrypt(hashes_, owner(ek, i), items_[i].coins, items_[i].noise, ct[n]);
      group.next.prefetch(ct.from(group.first), i, p_.ct_bytes());
      std::memcpy(ss[n], items_[i].seeds, kSeedBytes);
      if (status[n] == kBadKey) {
        std::memset(ct[n], 0, p_.ct_bytes());
        std::memset(ss[n], 0, kSeedBytes);
      }
    }
  }

  // Algorithms 21 and 18.
  PQBATCH_NOINLINE void decaps(Group group, InRows dk, InRows ct, OutRows ss,
                               std::int32_t* status) {
    dk = dk.from(group.first);
    ct = ct.from(group.first);
    const InRows ek = dk + p_.ek_in_dk();
    const std::size_t new_keys = group.new_keys(dk);
    declassify_public_parts(dk, new_keys);
    start_on_keys(ek, new_keys);
    hashes_.j(group.size, dk + p_.z_in_dk(), ct, p_.ct_bytes(), each(items_->rejection_key));
    for (std::size_t i = 0; i < group.size; ++i) {
      if (i < new_keys) {
        pke_.read_secret_key(dk[i]);
      }
      group.next.prefetch(ct, i, p_.ct_bytes());
      pke_.decrypt(ct[i], items_[i].coins);
    }
    hashes_.g(group.size, each(items_->coins), dk + p_.hash_in_dk(), each(items_->seeds));
    hashes_.finish();
    make_noise(group, p_.k, p_.k + 1);
    alignas(64) std::uint8_t again[kMlKem1024.ct_bytes()];
    for (std::size_t i = 0; i < group.size; ++i) {
      const std::size_t n = group.first + i;
      status[n] = i < new_keys ? hash_check(dk[i], items_[i]) : status[0];
      if (i < new_keys) {
        pke_.read_public_key(ek[i]);  // section 7.3 has no modulus check
      }
      group.next.prefetch(dk, i, p_.dk_bytes());
      pke_.encrypt(hashes_, owner(dk, i), items_[i].coins, items_[i].noise, again);
      const std::uint64_t rejected = mask_if_different(ct[i], again, p_.ct_bytes());
      select<kSeedBytes>(rejected, items_[i].rejection_key, items_[i].seeds, ss[n]);
      if (status[n] == kBadKey) {
        std::memset(ss[n], 0, kSeedBytes);
      }
    }
    wipe(again);
  }

  void check_ek(Group group, InRows ek, std::int32_t* status) {
    for (std::size_t n = group.first; n < group.first + group.size; ++n) {
      status[n] = status_of(pke_.read_public_key(ek[n]));
    }
  }

  PQBATCH_NOINLINE void check_dk(Group group, InRows dk, std::int32_t* status) {
    dk = dk.from(group.first);
    declassify_public_parts(dk, group.size);
    hash_keys(dk + p_.ek_in_dk(), group.size);
    hashes_.finish();
    for (std::size_t i = 0; i < group.size; ++i) {
      status[group.first + i] = hash_check(dk[i], items_[i]);
    }
  }

  // dk holds the public key and then its hash. The matrix and the key's status need nothing else.
  PQBATCH_INLINE void declassify_public_parts(InRows dk, std::size_t count) const {
    for (std::size_t i = 0; i < count; ++i) {
      declassify(dk[i] + p_.ek_in_dk(), p_.z_in_dk() - p_.ek_in_dk());
    }
  }

  // Starts on what encryption needs of each new key: its hash and its matrix.
  void start_on_keys(InRows ek, std::size_t count) {
    if (count != 0) {
      hashes_.start_matrices(p_.k, ek + p_.rho_in_ek(), count, true);
      hash_keys(ek, count);
    }
  }

  void hash_keys(InRows ek, std::size_t count) {
    hashes_.h(count, ek, p_.ek_bytes(), each(items_->ek_hash));
  }

  // Section 7.3. Both hashes are of the public key.
  std::int32_t hash_check(const std::uint8_t* dk, const Item& item) const {
    return status_of(mask_if_different<kSeedBytes>(dk + p_.hash_in_dk(), item.ek_hash) == 0);
  }

  static PQBATCH_INLINE std::int32_t status_of(bool passed) { return passed ? kGoodKey : kBadKey; }

  // So many outputs of PRF for each item, from the second half of its G.
  PQBATCH_NOINLINE void make_noise(Group group, std::size_t with_eta1, std::size_t with_eta2) {
    for (std::size_t n = 0; n < with_eta1 + with_eta2; ++n) {
      hashes_.prf(group.size, n < with_eta1 ? p_.eta1 : kEta2, each(items_->seeds) + kSeedBytes, n,
                  each(items_->noise.at(p_, n)));
    }
    hashes_.finish();
  }

  const Params p_;
  Pke<Backend> pke_;
  Hashes<Backend> hashes_;
  Item items_[Backend::kLanes];
};

}  // namespace pqbatch::mlkem
