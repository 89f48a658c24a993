// Moves between lanes. A type made of Words holds one value in each lane, and the same type made of
// Scalars holds one of them; these functions work on any such pair, word by word.
#pragma once

#include "batching/base/vector.h"

namespace pqbatch::slhdsa {

// The cheapest width for a hash with few lanes in use: scalar code, unless half a register is fast.
template <class Isa>
constexpr std::size_t narrow_lanes(std::size_t full) {
  return Isa::kHasFastHalves ? full / 2 : 1;
}

template <class Scalar, std::size_t Count>
struct Lanes {
  using Word = Vector<Scalar, Count>;

  template <class One, class Many>
  static PQBATCH_INLINE One get(const Many& many, std::size_t lane) {
    static_assert(sizeof(Many) == Count * sizeof(One));
    One one;
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kWordsIn<Many>; ++i) {
      store(scalar_at(one, i), load<Scalar>(scalar_at(many, i * Count + lane)));
    }
    return one;
  }

  template <class One, class Many>
  static PQBATCH_INLINE void set(Many& many, std::size_t lane, const One& one) {
    static_assert(sizeof(Many) == Count * sizeof(One));
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kWordsIn<Many>; ++i) {
      store(scalar_at(many, i * Count + lane), load<Scalar>(scalar_at(one, i)));
    }
  }

  template <class Many, class One>
  static PQBATCH_INLINE Many broadcast(const One& one) {
    static_assert(sizeof(Many) == Count * sizeof(One));
    Many many;
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kWordsIn<Many>; ++i) {
      store(scalar_at(many, i * Count), Word{} + load<Scalar>(scalar_at(one, i)));
    }
    return many;
  }

  // first, first + 1, and so on.
  static PQBATCH_INLINE Word counting_from(Scalar first) {
    return counting(std::make_index_sequence<Count>{}) + first;
  }

  // Lane i of the result is lane from[i] % Count of `many`.
  template <class Many>
  static PQBATCH_INLINE Many select(const Many& many, Word from) {
    Many result;
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < kWordsIn<Many>; ++i) {
      store(scalar_at(result, i * Count),
            select_word(load<Word>(scalar_at(many, i * Count)), from));
    }
    return result;
  }

  // Of the 2 Count values in a and then b, leaves the even ones in a and the odd ones in b.
  template <class Many>
  static PQBATCH_INLINE void unzip([[maybe_unused]] Many& a, [[maybe_unused]] Many& b) {
    if constexpr (Count > 1) {
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < kWordsIn<Many>; ++i) {
        const auto low = load<Word>(scalar_at(a, i * Count));
        const auto high = load<Word>(scalar_at(b, i * Count));
        store(scalar_at(a, i * Count), shuffle<Scalar, EveryOther<0>>(low, high));
        store(scalar_at(b, i * Count), shuffle<Scalar, EveryOther<1>>(low, high));
      }
    }
  }

 private:
  template <class Many>
  static constexpr std::size_t kWordsIn = sizeof(Many) / (Count * sizeof(Scalar));

  template <class T>
  static PQBATCH_INLINE auto* scalar_at(T& object, std::size_t index) {
    using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
    return reinterpret_cast<Byte*>(&object) + index * sizeof(Scalar);
  }

  template <std::size_t... I>
  static PQBATCH_INLINE Word counting(std::index_sequence<I...> /*lanes*/) {
    return Word{I...};
  }

  static PQBATCH_INLINE Word select_word(Word word, [[maybe_unused]] Word from) {
    if constexpr (Count == 1) {
      return word;
    } else {
#ifdef __clang__
      from %= Count;
      Word result;
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Count; ++i) {
        result[i] = word[from[i]];
      }
      return result;
#else
      return __builtin_shuffle(word, from);
#endif
    }
  }
};

}  // namespace pqbatch::slhdsa
