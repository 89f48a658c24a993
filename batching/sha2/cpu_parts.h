// SHA-2's rounds in a CPU's ordinary instructions.
#pragma once

#include "batching/base/vector.h"
#include "batching/sha2/round.h"

namespace pqbatch::sha2 {

// The parts of a round (round.h) for a CPU.
template <class Isa, class Word>
class CpuParts : public PlainParts {
  static constexpr bool kIsVector = !std::is_integral_v<Word>;
  static constexpr bool kHasTernaryLogic = kIsVector && Isa::kHasTernaryLogic;
  static constexpr bool kHasShortRounds = kHasTernaryLogic && Isa::kRotatesLanes;

 public:
  // In short rounds the chain through e sets the pace, so all else is added first and the schedule
  // runs ahead: 4% on Zen 4. The first 16 rounds are left to be folded and hoisted.
  static constexpr std::size_t kLead = kHasShortRounds ? 4 : 0;

  template <std::size_t T>
  static PQBATCH_INLINE Word sum(Word x, Word y) {
    x += y;
    if constexpr (kHasShortRounds && T >= kBlockWords) {
      Isa::settle(x);
    }
    return x;
  }

  // The table's address is hidden afresh for each block. Otherwise gcc builds each constant in a
  // general register and broadcasts it, or copies them all to the stack ahead of a loop.
  template <class Sha>
  PQBATCH_INLINE explicit CpuParts(Sha /*which*/) {
    if constexpr (kIsVector) {
      table_ = table<Sha>(std::make_index_sequence<Sha::kRounds>{});
      __asm__ volatile("" : "+r"(table_));
    }
  }

  // Those of the first 16 rounds stay visible, to be folded into words that do not change.
  template <class Sha, std::size_t T>
  PQBATCH_INLINE auto constant() const {
    if constexpr (kIsVector && T >= kBlockWords) {
      return table_[T];
    } else {
      return kRoundConstant<Sha, T>;
    }
  }

  // Without three-input logic, one round's x ^ y saves the next one its y ^ z.
  static PQBATCH_INLINE Word majority(Word x, Word y, Word z) {
    if constexpr (kHasTernaryLogic) {
      return Isa::majority(z, y, x);
    } else {
      return y ^ ((x ^ y) & (y ^ z));
    }
  }

 private:
  template <class Sha, std::size_t... T>
  static PQBATCH_INLINE const Word* table(std::index_sequence<T...> /*rounds*/) {
    static constexpr Word kTable[] = {(Word{} + kRoundConstant<Sha, T>)...};
    return kTable;
  }

  const Word* table_ = nullptr;
};

}  // namespace pqbatch::sha2
