// A signature scheme's kernels with what they leave to their caller: the check of the arguments,
// randomness, and wiping the stack.
//
// Set is a parameter set with the code that was chosen for it. It has:
//   Set::of(number), and is_known(), without which nothing else may be asked of it;
//   sizes(), and stack_bytes(operation) from stack_depths.h;
//   keygen, sign and verify, each of a batch;
//   kKeygenCoins and kSigningCoins, the most that an item of any set draws, and kTakesMu.
#pragma once

#include <algorithm>
#include <climits>

#include "library/coins.h"
#include "library/signature/messages.h"
#include "library/stack.h"

namespace pqbatch::library {

static_assert(kAccepted == 0 && kRefused == PQBATCH_SIG_REJECTED &&
              kBadMessage == PQBATCH_SIG_BAD_MESSAGE);

// In the order of a table of kernels.
enum Operation : std::uint8_t { kKeygen, kSign, kVerify, kOperations };

enum class Keys : std::uint8_t { kOneEach, kShared };

// The bytes of one item.
struct Sizes {
  std::size_t pk, sk, sig, seed;

  constexpr bool operator==(const Sizes& other) const {
    return pk == other.pk && sk == other.sk && sig == other.sig && seed == other.seed;
  }
};

template <class Set>
class SignatureCalls {
 public:
  static int keygen(int number, std::uint8_t* pk, std::uint8_t* sk, std::size_t n) {
    return with_set(number, n, [&](const Set& set, const Sizes& bytes) {
      if (!usable(2, {{pk, n * bytes.pk}, {sk, n * bytes.sk}})) {
        return PQBATCH_SIG_BAD_ARGUMENT;
      }
      const auto chunk = [&](std::size_t first, std::size_t items, Random random) {
        set.keygen(
            {items, random, OutRows{pk, bytes.pk}.from(first), OutRows{sk, bytes.sk}.from(first)});
      };
      if (run_and_wipe(set.stack_bytes(kKeygen), [&] {
            return for_each_chunk<Set::kKeygenCoins>(n, fill_from_system, chunk);
          })) {
        return 0;
      }
      std::memset(pk, 0, n * bytes.pk);
      std::memset(sk, 0, n * bytes.sk);
      return PQBATCH_SIG_NO_RANDOMNESS;
    });
  }

  static int keygen_from_seeds(int number, std::uint8_t* pk, std::uint8_t* sk,
                               const std::uint8_t* seeds, std::size_t n) {
    return with_set(number, n, [&](const Set& set, const Sizes& bytes) {
      if (!usable(2, {{pk, n * bytes.pk}, {sk, n * bytes.sk}, {seeds, n * bytes.seed}})) {
        return PQBATCH_SIG_BAD_ARGUMENT;
      }
      InRows rows{seeds, bytes.seed};
      run_and_wipe(set.stack_bytes(kKeygen), [&] {
        set.keygen({n, from_seeds(rows), {pk, bytes.pk}, {sk, bytes.sk}});
        return true;
      });
      return 0;
    });
  }

  static int sign(int number, std::uint8_t* sig, std::int32_t* status,
                  const pqbatch_message* messages, const std::uint8_t* sk, Keys keys, std::size_t n,
                  unsigned flags) {
    const Set set = Set::of(number);
    const Sizes bytes = set.is_known() ? set.sizes() : Sizes{};
    const InRows sks{sk, keys == Keys::kShared ? 0 : bytes.sk};
    const Buffer sigs{sig, n * bytes.sig};
    const Buffer key_bytes{sk, (n - 1) * sks.stride + bytes.sk};
    const bool is_known = set.is_known() && (flags & ~PQBATCH_SIG_DETERMINISTIC) == 0;
    return with_status(is_known, status, sigs, key_bytes, messages, n, [&] {
      if (overlap(sigs, key_bytes) || overlap(sigs, messages, n)) {
        return PQBATCH_SIG_BAD_ARGUMENT;
      }
      const bool is_hedged = flags == 0;
      const auto chunk = [&](std::size_t first, std::size_t items, Random random) {
        set.sign({items, is_hedged, random, sks.from(first),
                  messages_from<Set::kTakesMu>(messages + first),
                  OutRows{sig, bytes.sig}.from(first), status + first});
      };
      if (run_and_wipe(set.stack_bytes(kSign), [&] {
            if (is_hedged) {
              return for_each_chunk<Set::kSigningCoins>(n, fill_from_system, chunk);
            }
            chunk(0, n, {});
            return true;
          })) {
        return 0;
      }
      std::memset(sig, 0, sigs.bytes);
      return PQBATCH_SIG_NO_RANDOMNESS;
    });
  }

  // The stack is wiped here too, since a message may be a secret.
  static int verify(int number, std::int32_t* status, const std::uint8_t* sig,
                    const pqbatch_message* messages, const std::uint8_t* pk, Keys keys,
                    std::size_t n) {
    const Set set = Set::of(number);
    const Sizes bytes = set.is_known() ? set.sizes() : Sizes{};
    const InRows pks{pk, keys == Keys::kShared ? 0 : bytes.pk};
    const Buffer key_bytes{pk, (n - 1) * pks.stride + bytes.pk};
    return with_status(set.is_known(), status, {sig, n * bytes.sig}, key_bytes, messages, n, [&] {
      run_and_wipe(set.stack_bytes(kVerify), [&] {
        set.verify(
            {n, pks, messages_from<Set::kTakesMu>(messages), {sig, bytes.sig}, nullptr, status});
        return true;
      });
      return 0;
    });
  }

 private:
  // Returns call(set, its sizes), unless the set or the count already settles the result.
  template <class Call>
  static int with_set(int number, std::size_t n, const Call& call) {
    const Set set = Set::of(number);
    if (!set.is_known() || n > INT_MAX) {
      return PQBATCH_SIG_BAD_ARGUMENT;
    }
    return n == 0 ? 0 : call(set, set.sizes());
  }

  // Makes the call if its arguments are sound. It returns 0 or the failure of the whole batch. A
  // failure becomes every item's status, so that none is left saying that a signature is valid.
  template <class Call>
  static int with_status(bool is_known, std::int32_t* status, Buffer sigs, Buffer keys,
                         const pqbatch_message* messages, std::size_t n, const Call& call) {
    if (n == 0) {
      return is_known ? 0 : PQBATCH_SIG_BAD_ARGUMENT;
    }
    const Buffer statuses{status, n * sizeof *status};
    if (n > INT_MAX || status == nullptr || overlap(statuses, sigs) || overlap(statuses, keys) ||
        overlap(statuses, messages, n)) {
      return PQBATCH_SIG_BAD_ARGUMENT;
    }
    const bool is_sound =
        is_known && sigs.data != nullptr && keys.data != nullptr && !lacks_bytes(messages, n);
    const int failure = is_sound ? call() : PQBATCH_SIG_BAD_ARGUMENT;
    if (failure != 0) {
      std::fill_n(status, n, failure);
    }
    return *std::max_element(status, status + n);
  }
};

}  // namespace pqbatch::library
