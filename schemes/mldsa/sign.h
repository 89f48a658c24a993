// Signing (FIPS 204, Algorithms 2, 4 and 7) on a batch: the rejection loops of several items at
// once.
//
// An item needs an unknown number of attempts, and each attempt alternates between hashes and
// arithmetic. So nothing here moves in step. After each step of the lanes, every item and attempt
// whose hashes are in does its arithmetic and asks for the next ones.
//
// The lanes are refilled in two ways. An item that is signed gives its place to the next at once.
// And where a lane would still be idle, as at the end of a batch, an item begins later attempts
// before it knows that it needs them. Attempts are judged in their order, so the signature is the
// first that passes, as in the standard.
//
// The schedule depends on rho, on each attempt's challenge, and on the verdicts in attempt.h.
#pragma once

#include "schemes/common/signature_batch.h"
#include "schemes/mldsa/attempt.h"
#include "schemes/mldsa/hashes.h"

namespace pqbatch::mldsa {

// A key that keygen made needs more for fewer than one message in 2^256 (Appendix C).
constexpr std::size_t kMostAttempts = 1024;
static_assert(kMostAttempts * kMaxL <= 1U << 16U);

// An object is the working memory of one call, and wipes it when it goes.
template <class Backend>
class Signer {  // NOLINT(clang-analyzer-optin.performance.Padding): a call has only one
 public:
  // Up to `group_size` items are under way at once. Unless it `refills`, the next ones wait until
  // all of those are signed, and no attempt begins before the one before it has failed.
  static PQBATCH_NOINLINE void run(const Params& params, const SigningBatch& batch,
                                   std::size_t group_size, bool refills) {
    Signer signer(params, batch, group_size, refills);
    while (signer.advance()) {
      signer.hashes_.step();
    }
  }

  Signer(const Signer&) = delete;
  Signer& operator=(const Signer&) = delete;

 private:
  // An expanded key takes 72 KiB, and four items with keys of their own already fill eight lanes.
  static constexpr std::size_t kKeys = Backend::kLanes < 4 ? Backend::kLanes : 4;
  // Attempts of one item. A fourth would save less in permutations than it wastes in arithmetic.
  static constexpr std::size_t kMostUnderWay = 3;

  struct Key : SigningKey<Backend> {
    Task matrix;
  };

  struct Item {
    enum Stage : std::uint8_t { kFree, kMu, kSeed, kLoop } stage;
    std::size_t number;  // in the batch
    const Key* key;
    Message message;
    Task task;
    std::size_t begun;   // attempts
    std::size_t failed;  // the first so many of those
    std::uint8_t rnd_mu[kSeedBytes + kDigestBytes];
    std::uint8_t seed[kDigestBytes];  // rho''

    PQBATCH_INLINE std::size_t under_way() const { return begun - failed; }
  };

  // The place of an attempt.
  struct Slot {
    enum Stage : std::uint8_t { kFree, kMasks, kCommitment, kChallenge } stage;
    Item* item;
    std::size_t number;  // among the item's attempts
    Task task;
  };

  Signer(const Params& params, const SigningBatch& batch, std::size_t group_size, bool refills)
      : p_(params),
        batch_(batch),
        places_(shares_key() || group_size < kKeys ? group_size : kKeys),
        refills_(refills) {
    for (std::size_t i = 0; i < Backend::kLanes; ++i) {
      items_[i].stage = Item::kFree;
      slots_[i].stage = Slot::kFree;
    }
  }

  ~Signer() {
    wipe(items_);
    for (std::size_t i = 0; i < used_keys_; ++i) {
      keys_[i].wipe_secrets(p_);
    }
    for (std::size_t i = 0; i < used_slots_; ++i) {
      attempts_[i].wipe_secrets(p_);
    }
  }

  PQBATCH_INLINE bool shares_key() const { return batch_.sk.stride == 0; }

  // Does all that needs no further hash, and returns whether any item is left.
  PQBATCH_NOINLINE bool advance() {
    for (bool has_judged = true; has_judged;) {
      has_judged = false;
      for (std::size_t i = 0; i < used_slots_; ++i) {
        if (slots_[i].stage != Slot::kFree && slots_[i].task.is_done()) {
          has_judged |= advance(slots_[i], attempts_[i]);
        }
      }
    }
    const bool admits = refills_ || busy_places_ == 0;
    for (std::size_t i = 0; i < places_; ++i) {
      while (admits && items_[i].stage == Item::kFree && next_item_ < batch_.count) {
        admit(i, next_item_++);
      }
      advance(items_[i]);
    }
    while (refills_ && hashes_.has_spare_lane() && look_ahead()) {
    }
    return busy_places_ != 0;
  }

  PQBATCH_NOINLINE void admit(std::size_t place, std::size_t number) {
    Item& item = items_[place];
    const std::uint8_t* const sk = batch_.sk[number];
    item.number = number;
    item.message = batch_.messages[number];
    if (!item.message.is_within_limits()) {
      return refuse(number, kBadMessage);
    }
    const std::size_t key_place = shares_key() ? 0 : place;
    Key& key = keys_[key_place];
    if (!shares_key() || used_keys_ == 0) {
      used_keys_ = key_place < used_keys_ ? used_keys_ : key_place + 1;
      is_key_good_ = key.read(p_, sk);
      if (is_key_good_) {
        declassify(sk, kSeedBytes);  // rho is part of the public key
        hashes_.expand_a(key.matrix, sk, 0, p_.k, key.a);
      }
    }
    if (!is_key_good_) {
      return refuse(number, kRefused);
    }
    if (batch_.is_hedged) {
      batch_.random.draw(batch_.random.source, number, item.rnd_mu, kSeedBytes);
    } else {
      std::memset(item.rnd_mu, 0, kSeedBytes);
    }
    hashes_.mu(item.task, sk + Params::kTrInSk, item.message, item.rnd_mu + kSeedBytes);
    item.stage = Item::kMu;
    item.key = &key;
    item.begun = item.failed = 0;
    ++busy_places_;
  }

  void refuse(std::size_t number, std::int32_t status) const {
    std::memset(batch_.sig[number], 0, p_.sig_bytes());
    batch_.status[number] = status;
  }

  // An item has one attempt under way at all times, if there is a slot for it.
  PQBATCH_INLINE void advance(Item& item) {
    if (item.stage == Item::kMu && item.task.is_done()) {
      const std::uint8_t* const k = batch_.sk[item.number] + Params::kKInSk;
      hashes_.h(item.task, {k, item.rnd_mu, sizeof item.rnd_mu}, item.seed, kDigestBytes);
      item.stage = Item::kSeed;
    } else if (item.stage == Item::kSeed && item.task.is_done()) {
      item.stage = Item::kLoop;
    }
    if (item.stage == Item::kLoop && item.under_way() == 0) {
      begin_attempt(item);
    }
  }

  // Begins one more attempt of the item that has the fewest under way, and returns whether it did.
  PQBATCH_NOINLINE bool look_ahead() {
    for (std::size_t count = 1; count < kMostUnderWay; ++count) {
      for (std::size_t i = 0; i < places_; ++i) {
        if (items_[i].stage == Item::kLoop && items_[i].under_way() == count &&
            items_[i].begun < kMostAttempts) {
          return begin_attempt(items_[i]);
        }
      }
    }
    return false;
  }

  // Returns whether there was a slot for it.
  PQBATCH_NOINLINE bool begin_attempt(Item& item) {
    for (std::size_t i = 0; i < Backend::kLanes; ++i) {
      Slot& slot = slots_[i];
      if (slot.stage == Slot::kFree) {
        slot.stage = Slot::kMasks;
        slot.item = &item;
        slot.number = item.begun++;
        hashes_.expand_mask(slot.task, item.seed, slot.number * p_.l, attempts_[i].y);
        used_slots_ = i < used_slots_ ? used_slots_ : i + 1;
        return true;
      }
    }
    return false;
  }

  // The slot's hashes are in. Returns whether its attempt was judged, which a later one may await.
  PQBATCH_INLINE bool advance(Slot& slot, Attempt<Backend>& attempt) {
    Item& item = *slot.item;
    if (slot.stage == Slot::kMasks && item.key->matrix.is_done()) {
      std::memcpy(attempt.mu_w1, item.rnd_mu + kSeedBytes, kDigestBytes);
      arithmetic_.commit(*item.key, attempt);
      const std::size_t length = kDigestBytes + p_.k * p_.w1_bytes();
      hashes_.h(slot.task, Hashes<Backend>::seeded(attempt.mu_w1, length), attempt.c_tilde,
                p_.commitment_bytes);
      slot.stage = Slot::kCommitment;
    } else if (slot.stage == Slot::kCommitment) {
      // If the attempt passes, this is part of the signature. If not, it is the hash of a w1 that
      // is never shown, and that comes from y and the public key alone.
      declassify(attempt.c_tilde, p_.commitment_bytes);
      hashes_.sample_in_ball(slot.task, attempt.c_tilde, attempt.c);
      slot.stage = Slot::kChallenge;
    } else if (slot.stage == Slot::kChallenge && slot.number == item.failed) {
      slot.stage = Slot::kFree;
      if (arithmetic_.respond(*item.key, attempt, batch_.sig[item.number])) {
        batch_.status[item.number] = kAccepted;
        release(item);
      } else if (++item.failed == kMostAttempts) {
        refuse(item.number, kRefused);
        release(item);
      }
      return true;
    }
    return false;
  }

  PQBATCH_NOINLINE void release(Item& item) {
    for (Slot& slot : slots_) {
      if (slot.stage != Slot::kFree && slot.item == &item) {
        hashes_.cancel(slot.task);
        slot.stage = Slot::kFree;
      }
    }
    item.stage = Item::kFree;
    --busy_places_;
  }

  const Params p_;
  const SigningBatch batch_;
  const std::size_t places_;
  const bool refills_;
  std::size_t next_item_ = 0;
  std::size_t busy_places_ = 0;
  // Only these have held secrets.
  std::size_t used_keys_ = 0;
  std::size_t used_slots_ = 0;
  bool is_key_good_ = false;  // the last that was read
  Item items_[Backend::kLanes];
  Slot slots_[Backend::kLanes];
  Hashes<Backend> hashes_{p_};
  AttemptArithmetic<Backend> arithmetic_{p_};
  Attempt<Backend> attempts_[Backend::kLanes];
  Key keys_[kKeys];
};

}  // namespace pqbatch::mldsa
