// The signature of Yoo, Azarderakhsh, Jalali, Jao and Soukharev, with its rounds on the lanes.
// README.md has the byte format.
//
// The secret is a point S of order 3^eB, and the public key is side B's. A round takes a kernel R
// of side A and commits to E1 = E/<R> and E2 = E/<R, S>. Challenge bit 0 opens R's scalar, and bit
// 1 the image of S on E1. Unruh's transform hashes both responses before the challenge is made.
#pragma once

#include <atomic>
#include <future>
#include <vector>

#include "schemes/sidh/exchange.h"
#include "schemes/sidh/shake.h"

namespace pqbatch::sidh {

template <class Field>
class Yoo {
 public:
  static constexpr std::size_t kHedgeBytes = 32;

  explicit Yoo(const Options& options)
      : options_(options), rounds_(kRounds), commitments_(kGroups, options) {
    A0::standard();
    B0::standard();
  }

  void sign(const std::uint8_t* sk, Bytes message, const std::uint8_t* hedge, std::uint8_t* sig) {
    std::uint8_t seed[kHedgeBytes];
    Shake<Field>{domain<kSeed>(), {sk, Size::kSigningKey}, {hedge, kHedgeBytes}, message}.finish(
        seed, sizeof seed);
    Shake<Field> scalars{domain<kScalars>(), {seed, sizeof seed}};
    std::uint8_t drawn[kRounds][Size::kScalarA];
    scalars.finish(&drawn[0][0], sizeof drawn);
    for (std::size_t t = 0; t < kRounds; ++t) {
      std::memcpy(rounds_[t].scalar, drawn[t], Size::kScalarA);
      trim_scalar<A>(rounds_[t].scalar);
    }
    commit(sk);

    auto* const sent = reinterpret_cast<Round*>(sig + Size::kChallenge);
    for (std::size_t t = 0; t < kRounds; ++t) {
      sent[t] = rounds_[t];
      conceal(sent[t].scalar);
      conceal(sent[t].image);
    }
    Shake<Field> challenge = begin_challenge(sk + Size::kScalarB);
    challenge.absorb({sig + Size::kChallenge, kRounds * sizeof(Round)});
    challenge.absorb(message);
    challenge.finish(sig, Size::kChallenge);
    for (std::size_t t = 0; t < kRounds; ++t) {
      const Word of_image = concealed(0 - static_cast<Word>(opens_image(sig, t)));
      open_if(of_image, sent[t].image, rounds_[t].image);
      open_if(~of_image, sent[t].scalar, rounds_[t].scalar);
    }
  }

  // Everything here is public, so it may return early.
  bool verify(const std::uint8_t* pk, Bytes message, Bytes sig) {
    if (sig.size != Size::kSignature || !challenge_holds(pk, message, sig.data)) {
      return false;
    }
    // Rounds of one kind share their lanes: those that open the scalar come first.
    const auto* const sent = reinterpret_cast<const Round*>(sig.data + Size::kChallenge);
    std::size_t scalars = 0;
    for (std::size_t t = 0, back = kRounds; t < kRounds; ++t) {
      rounds_[opens_image(sig.data, t) ? --back : scalars++] = sent[t];
    }
    return responses_hold(pk, scalars);
  }

 private:
  using A = SideA<Field>;
  using B = SideB<Field>;
  using A0 = FixedBasis<A, Field>;
  using B0 = FixedBasis<B, Field>;
  using Size = Sizes<typename Field::Prime>;
  static constexpr std::size_t kRounds = Size::kRounds;
  static constexpr std::size_t kGroups = Group<Field>::count(kRounds) + 1;  // two may be partial

  // As it is sent, where one of the two responses is replaced by its hash.
  struct Round {
    std::uint8_t curve[Size::kFp2];  // a24 of E1
    std::uint8_t j[Size::kFp2];      // of E2
    std::uint8_t scalar[Size::kScalarA];
    std::uint8_t image[Size::kFp2];
  };
  static_assert(sizeof(Round) == Size::kRound && alignof(Round) == 1);

  // The first byte of each hash's input.
  enum Domain : std::uint8_t { kSeed, kScalars, kResponse, kChallenge };

  template <Domain Which>
  static Bytes domain() {
    static constexpr std::uint8_t kByte = Which;
    return {&kByte, 1};
  }

  // Unruh's G, which keeps the length.
  template <std::size_t Length>
  static void conceal(std::uint8_t (&response)[Length]) {
    Shake<Field>{domain<kResponse>(), {response, Length}}.finish(response, Length);
  }

  // The challenge is public, but with a mask no secret need be declassified.
  template <std::size_t Length>
  static void open_if(Word mask, std::uint8_t (&sent)[Length],
                      const std::uint8_t (&response)[Length]) {
    for (std::size_t i = 0; i < Length; ++i) {
      sent[i] = static_cast<std::uint8_t>((response[i] & mask) | (sent[i] & ~mask));
    }
  }

  static Shake<Field> begin_challenge(const std::uint8_t* pk) {
    return {domain<kChallenge>(), {pk, Size::kPublicKey}};
  }

  static bool opens_image(const std::uint8_t* challenge, std::size_t round) {
    return (challenge[round / 8] >> round % 8 & 1) != 0;
  }

  template <class Member>
  OutRows rows(Member member) {
    return {rounds_[0].*member, sizeof(Round)};
  }

  // Calls work(g) for each g below `groups`, on the threads that the knob allows.
  template <class Work>
  void share_out(std::size_t groups, Work work) const {
    std::atomic<std::size_t> next{0};
    const auto take_turns = [&] {
      for (std::size_t g = next++; g < groups; g = next++) {
        work(g);
      }
    };
    std::vector<std::future<void>> helpers;  // each waits for its thread when destroyed
    for (std::size_t k = 1; k < std::min(options_.round_threads, groups); ++k) {
      helpers.push_back(std::async(std::launch::async, take_turns));
    }
    take_turns();
  }

  // Fills in every round from its scalar. S alone goes through the first walk, which needs no
  // ladder on E1 and so no division before the end.
  void commit(const std::uint8_t* secret) {
    const Point<Field> s = B0::standard().kernel_point(spread<Field::kLanes>(InRows{secret, 0}, 1));
    const std::size_t groups = Group<Field>::count(kRounds);
    share_out(groups, [&](std::size_t g) {
      const auto scalars = Group<Field>::of(kRounds, g).lanes(rows(&Round::scalar));
      Point<Field> image = s;
      Fraction<Field> first = A0::standard().a24();
      walk<A>(first, A0::standard().kernel_point(scalars), &image, 1);
      Fraction<Field> second = first;
      walk<B>(second, image);
      commitments_.set(g, {first, j_invariant(second), image});
    });
    commitments_.divide(groups);
    for (std::size_t g = 0; g < groups; ++g) {
      const auto group = Group<Field>::of(kRounds, g);
      group.write(rows(&Round::curve), commitments_.get(g, 0));
      group.write(rows(&Round::j), commitments_.get(g, 1));
      group.write(rows(&Round::image), commitments_.get(g, 2));
    }
  }

  static bool challenge_holds(const std::uint8_t* pk, Bytes message, const std::uint8_t* sig) {
    const auto* const sent = reinterpret_cast<const Round*>(sig + Size::kChallenge);
    Shake<Field> hash = begin_challenge(pk);
    for (std::size_t t = 0; t < kRounds; ++t) {
      Round round = sent[t];
      if (opens_image(sig, t)) {
        conceal(round.image);
      } else {
        conceal(round.scalar);
      }
      hash.absorb({reinterpret_cast<const std::uint8_t*>(&round), sizeof round});
    }
    hash.absorb(message);
    std::uint8_t challenge[Size::kChallenge];
    hash.finish(challenge, sizeof challenge);
    return std::memcmp(challenge, sig, sizeof challenge) == 0;
  }

  // The first `scalars` of rounds_ open their scalar, and the others their image.
  bool responses_hold(const std::uint8_t* pk, std::size_t scalars) {
    Basis<Field> basis;
    LaneMask bad_key = read_public_key(basis, Group<Field>{0, 1}, InRows{pk, 0});
    Quotients<Field, 1> curve(1, options_);
    curve.set(0, {curve_of(basis)});
    curve.divide(1);
    bad_key |= singular_lanes(curve.get(0));
    if (bad_key != 0 || !std::all_of(rounds_.data(), rounds_.data() + scalars, is_trimmed)) {
      return false;
    }
    const A0 key(basis, curve.get(0));

    const std::size_t scalar_groups = Group<Field>::count(scalars);
    const std::size_t groups = scalar_groups + Group<Field>::count(kRounds - scalars);
    const auto group_at = [&](std::size_t g) {
      if (g < scalar_groups) {
        return Group<Field>::of(scalars, g);
      }
      const auto among_images = Group<Field>::of(kRounds - scalars, g - scalar_groups);
      return Group<Field>{scalars + among_images.first, among_images.size};
    };
    std::atomic<LaneMask> unfit{0};
    share_out(groups, [&](std::size_t g) {
      unfit |=
          g < scalar_groups ? replay_scalars(g, group_at(g), key) : replay_images(g, group_at(g));
    });
    commitments_.divide(groups);

    // Comparing the bytes also refuses a commitment that is out of range.
    std::vector<Round> sent = rounds_;
    for (std::size_t g = 0; g < groups; ++g) {
      group_at(g).write(rows(&Round::curve), commitments_.get(g, 0));
      group_at(g).write(rows(&Round::j), commitments_.get(g, 1));
    }
    return (unfit & ((LaneMask{1} << Field::kLanes) - 1)) == 0 &&
           std::memcmp(sent.data(), rounds_.data(), kRounds * sizeof(Round)) == 0;
  }

  static bool is_trimmed(Round round) {
    const std::uint8_t last = round.scalar[Size::kScalarA - 1];
    trim_scalar<A>(round.scalar);
    return round.scalar[Size::kScalarA - 1] == last;
  }

  // Each of these two finds a group's commitments again, and returns the lanes that it refuses.
  LaneMask replay_scalars(std::size_t g, const Group<Field>& group, const A0& key) {
    const auto scalars = group.lanes(rows(&Round::scalar));
    Fraction<Field> first = A0::standard().a24();
    walk<A>(first, A0::standard().kernel_point(scalars));
    Fraction<Field> second = key.a24();
    const LaneMask unfit = walk<A>(second, key.kernel_point(scalars));
    commitments_.set(g, {first, j_invariant(second), whole(fp2_one<Field>())});
    return unfit;
  }

  LaneMask replay_images(std::size_t g, const Group<Field>& group) {
    Fp2<Field> first;
    Fp2<Field> image;
    LaneMask unfit =
        group.read(first, rows(&Round::curve)) | group.read(image, rows(&Round::image));
    unfit |= singular_lanes(first);
    Fraction<Field> second = whole(first);
    unfit |= walk<B>(second, whole(image));
    commitments_.set(g, {whole(first), j_invariant(second), whole(image)});
    return unfit;
  }

  Options options_;
  std::vector<Round> rounds_;
  Quotients<Field, 3> commitments_;  // curve, j and image
};

}  // namespace pqbatch::sidh
