// Verification (FIPS 204, Algorithms 3, 5 and 8) on a batch. Variable time: all of it is public.
//
// A batch is cut into groups. All the hashes of a group share the Keccak lanes, and its items take
// turns at the arithmetic.
#pragma once

#include "schemes/common/signature_batch.h"
#include "schemes/mldsa/hints.h"
#include "schemes/mldsa/matrix.h"
#include "schemes/mldsa/ntt.h"

namespace pqbatch::mldsa {

// An object is the working memory of one call.
template <class Backend>
class Verifier {  // NOLINT(clang-analyzer-optin.performance.Padding): a call has only one
  using Isa = typename Backend::Isa;
  using P = WidePoly<Isa>;

 public:
  // An item that is refused for its lengths or the form of its hints takes no place in a group.
  static PQBATCH_NOINLINE void run(const Params& params, const VerifyingBatch& batch,
                                   std::size_t group_size) {
    Verifier verifier(params, batch);
    std::size_t size = 0;
    for (std::size_t n = 0; n < batch.count; ++n) {
      size += verifier.admit(n, verifier.items_[size]) ? 1 : 0;
      if (size == group_size || (size > 0 && n + 1 == batch.count)) {
        verifier.verify_group(size);
        size = 0;
      }
    }
  }

 private:
  Verifier(const Params& params, const VerifyingBatch& batch) : p_(params), batch_(batch) {}

  struct Item {
    const std::uint8_t* pk;
    const std::uint8_t* sig;
    std::int32_t* status;
    Message message;
    Task chain;  // tr, then mu, then the commitment's hash
    Task challenge;
    std::uint8_t tr[kDigestBytes];
    std::uint8_t mu_w1[kDigestBytes + kMaxW1Bytes];
    std::uint8_t c_tilde[kMaxCommitmentBytes];
    P c;
  };

  PQBATCH_INLINE bool admit(std::size_t n, Item& item) const {
    item.pk = batch_.pk[n];
    item.sig = batch_.sig[n];
    item.status = batch_.status + n;
    item.message = batch_.messages[n];
    *item.status = batch_.screen(n, item.message, p_.sig_bytes());
    if (*item.status == kAccepted &&
        !Hints<Isa>::are_canonical_vartime(p_, item.sig + p_.hints_in_sig())) {
      *item.status = kRefused;
    }
    return *item.status == kAccepted;
  }

  PQBATCH_NOINLINE void verify_group(std::size_t size) {
    // A shared key is brought by the batch's first item, and its tr stays in the first place.
    const bool is_shared = batch_.pk.stride == 0;
    const std::size_t new_keys = !is_shared ? size : has_key_ ? 0 : 1;
    has_key_ = true;
    if (new_keys != 0) {
      matrix_.start(items_[0].pk);
    }
    const auto needs_tr = [&](std::size_t n) {
      return n < new_keys && (is_shared || items_[n].message.interface != Interface::kMu);
    };
    for (std::size_t n = 0; n < size; ++n) {
      if (needs_tr(n)) {
        hashes_.h(items_[n].chain, Hashes<Backend>::seeded(items_[n].pk, p_.pk_bytes()),
                  items_[n].tr, kDigestBytes);
      }
    }
    for (std::size_t n = 0; n < size; ++n) {
      hashes_.sample_in_ball(items_[n].challenge, items_[n].sig, items_[n].c);
    }
    for (std::size_t n = 0; n < size; ++n) {
      Item& item = items_[n];
      if (needs_tr(n)) {
        hashes_.finish(item.chain);
      }
      hashes_.mu(item.chain, items_[is_shared ? 0 : n].tr, item.message, item.mu_w1);
    }
    for (std::size_t n = 0; n < size; ++n) {
      recover_w1(items_[n], n < new_keys, n + 1 < new_keys ? items_[n + 1].pk : nullptr);
    }
    for (std::size_t n = 0; n < size; ++n) {
      Item& item = items_[n];
      hashes_.finish(item.chain);
      hashes_.h(item.chain,
                Hashes<Backend>::seeded(item.mu_w1, kDigestBytes + p_.k * p_.w1_bytes()),
                item.c_tilde, p_.commitment_bytes);
    }
    for (std::size_t n = 0; n < size; ++n) {
      Item& item = items_[n];
      hashes_.finish(item.chain);
      if (std::memcmp(item.c_tilde, item.sig, p_.commitment_bytes) != 0) {
        *item.status = kRefused;
      }
    }
  }

  // The high bits of A z - c t1 2^d. Each row ends in its -t1 2^d, and z in c, so that is one
  // product. `next_rho` is null unless the next item brings a key.
  PQBATCH_INLINE void recover_w1(Item& item, bool has_new_key, const std::uint8_t* next_rho) {
    NormLimit<Isa> norm(p_.gamma1() - p_.beta());
    for (std::size_t j = 0; j < p_.l; ++j) {
      Encoding<Backend>::unpack_z(p_, item.sig + p_.z_in_sig(j), z_c_[j]);
      for (const auto& vector : z_c_[j].vectors) {
        norm.see(vector);
      }
      Ntt<Isa>::forward(z_c_[j], z_c_[j]);
    }
    if (norm.is_reached()) {
      *item.status = kRefused;
    }
    hashes_.finish(item.challenge);
    Ntt<Isa>::forward(item.c, z_c_[p_.l]);

    for (std::size_t i = 0; i < p_.k; ++i) {
      P* const row = matrix_.row(i);
      if (has_new_key) {
        Encoding<Backend>::unpack_minus_t1(item.pk + Params::t1_in_pk(i), row[p_.l]);
        Ntt<Isa>::forward(row[p_.l], row[p_.l]);
      }
      P w;
      Poly<Isa> w1;
      Ntt<Isa>::multiply(p_.l + 1, row, z_c_, w);
      if (next_rho != nullptr) {
        matrix_.replace(i, next_rho);
      }
      Hints<Isa>::decompose(p_.intervals, w, w1);
      Hints<Isa>::use_vartime(p_, item.sig + p_.hints_in_sig(), i, w, w1);
      Encoding<Backend>::pack_w1(p_, w1, item.mu_w1 + kDigestBytes + i * p_.w1_bytes());
    }
  }

  const Params p_;
  const VerifyingBatch batch_;
  Hashes<Backend> hashes_{p_};
  MatrixRows<Backend> matrix_{p_, hashes_};
  bool has_key_ = false;
  Item items_[Backend::kLanes];
  P z_c_[kMaxL + 1];
};

}  // namespace pqbatch::mldsa
