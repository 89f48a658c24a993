// SIKE, round 3, uncompressed, on a batch. sk = z | kB | pk, and ct = c0 | c1.
#pragma once

#include <vector>

#include "batching/base/constant_time.h"
#include "schemes/sidh/exchange.h"
#include "schemes/sidh/shake.h"

namespace pqbatch::sidh {

// draw(item, out, size) gives random bytes.
template <class Field>
class Sike {
 public:
  Sike(std::size_t most_items, const Options& options)
      : exchange_(most_items, options), work_(most_items) {}

  template <class Draw>
  void keygen(std::size_t items, Draw draw, OutRows pk, OutRows sk) {
    for (std::size_t item = 0; item < items; ++item) {
      draw(item, sk[item], kMessage);
      draw(item, sk[item] + kMessage, Size::kScalarB);
      trim_scalar<B>(sk[item] + kMessage);
    }
    exchange_.template public_keys<B>(items, sk + kMessage, pk);
    for (std::size_t item = 0; item < items; ++item) {
      std::memcpy(sk[item] + kOwnKeyAt, pk[item], Size::kPublicKey);
    }
  }

  template <class Draw>
  void encaps(std::size_t items, Draw draw, InRows pk, OutRows ct, OutRows ss) {
    for (std::size_t item = 0; item < items; ++item) {
      draw(item, work_[item].message, kMessage);
      derive_scalar(work_[item], pk[item]);
    }
    exchange_.template public_keys<A>(items, rows(&Work::scalar), ct);
    exchange_.template shared_secrets<A>(items, rows(&Work::scalar), pk, rows(&Work::j));
    for (std::size_t item = 0; item < items; ++item) {
      const Work& work = work_[item];
      mask(ct[item] + Size::kPublicKey, work.message, work.j);
      derive_secret(ss[item], work.message, ct[item]);
    }
  }

  // After encaps: whether the item's public key was bad.
  bool refused(std::size_t item) const { return exchange_.refused(item); }

  // A ciphertext that is not honest, in whatever way, fails re-encryption and gives H(z | ct).
  void decaps(std::size_t items, InRows sk, InRows ct, OutRows ss) {
    exchange_.template shared_secrets<B>(items, sk + kMessage, ct, rows(&Work::j));
    for (std::size_t item = 0; item < items; ++item) {
      Work& work = work_[item];
      mask(work.message, ct[item] + Size::kPublicKey, work.j);
      derive_scalar(work, sk[item] + kOwnKeyAt);
    }
    exchange_.template public_keys<A>(items, rows(&Work::scalar), rows(&Work::c0));
    for (std::size_t item = 0; item < items; ++item) {
      Work& work = work_[item];
      constexpr std::size_t kLastWord = Size::kPublicKey - 8;
      const Word forged = mask_if_different<Size::kPublicKey / 8 * 8>(work.c0, ct[item]) |
                          mask_if_different<8>(work.c0 + kLastWord, ct[item] + kLastWord);
      select<kMessage>(forged, sk[item], work.message, work.message);
      derive_secret(ss[item], work.message, ct[item]);
    }
  }

 private:
  using A = SideA<Field>;
  using B = SideB<Field>;
  using Size = Sizes<typename Field::Prime>;
  static constexpr std::size_t kMessage = Size::kMessage;
  static constexpr std::size_t kOwnKeyAt = kMessage + Size::kScalarB;

  struct Work {
    std::uint8_t message[kMessage];
    std::uint8_t scalar[Size::kScalarA];
    std::uint8_t j[Size::kFp2];
    std::uint8_t c0[Size::kPublicKey];
  };

  template <class Member>
  OutRows rows(Member member) {
    return {work_[0].*member, sizeof(Work)};
  }

  // The ladder ignores the bits that the specification masks.
  static void derive_scalar(Work& work, const std::uint8_t* pk) {
    Shake<Field>{{work.message, kMessage}, {pk, Size::kPublicKey}}.finish(work.scalar,
                                                                          Size::kScalarA);
  }

  static void derive_secret(std::uint8_t* ss, const std::uint8_t* message, const std::uint8_t* ct) {
    Shake<Field>{{message, kMessage}, {ct, Size::kCiphertext}}.finish(ss, kMessage);
  }

  // out = in xor H(j).
  static void mask(std::uint8_t* out, const std::uint8_t* in, const std::uint8_t* j) {
    Shake<Field>{{j, Size::kFp2}}.finish(out, kMessage);
    for (std::size_t i = 0; i < kMessage; ++i) {
      out[i] ^= in[i];
    }
  }

  Exchange<Field> exchange_;
  std::vector<Work> work_;
};

}  // namespace pqbatch::sidh
