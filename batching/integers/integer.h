// Unsigned integers of a fixed number of 64-bit words, for constants and for conversions.
// Everything works at compile time. What takes time that depends on a value says so.
#pragma once

#include <cstddef>
#include <cstdint>

#include "batching/base/inline.h"

namespace pqbatch {

using Word = std::uint64_t;
__extension__ using DoubleWord = unsigned __int128;

// The same mask, which the compiler can no longer tell from any word, and so cannot branch on.
PQBATCH_INLINE Word concealed(Word mask) {
  __asm__("" : "+r"(mask));
  return mask;
}

// 1 if the word is zero, else 0.
PQBATCH_INLINE Word is_zero(Word word) { return concealed((~word & (word - 1)) >> 63); }

template <std::size_t Words>
struct Integer {
  Word words[Words];  // least significant first

  // 1 to 64 bits, from bit `first` on. Those past the end are zero.
  PQBATCH_INLINE constexpr Word bits(std::size_t first, std::size_t count) const {
    const std::size_t at = first / 64;
    const DoubleWord low = at < Words ? words[at] : 0;
    const DoubleWord high = at + 1 < Words ? words[at + 1] : 0;
    return static_cast<Word>((high << 64 | low) >> first % 64) & ~Word{0} >> (64 - count);
  }

  // The Size words from bit `first` on.
  template <std::size_t Size>
  PQBATCH_INLINE constexpr Integer<Size> slice(std::size_t first) const {
    Integer<Size> part{};
    for (std::size_t i = 0; i < Size; ++i) {
      part.words[i] = bits(first + 64 * i, 64);
    }
    return part;
  }

  // Sets the bits of `value`, moved up to bit `first`, as far as they fit.
  PQBATCH_INLINE constexpr void put(std::size_t first, Word value) {
    const std::size_t at = first / 64;
    const DoubleWord moved = DoubleWord{value} << first % 64;
    if (at < Words) {
      words[at] |= static_cast<Word>(moved);
    }
    if (at + 1 < Words) {
      words[at + 1] |= static_cast<Word>(moved >> 64);
    }
  }

  // Each returns what is carried or borrowed out of the top.
  PQBATCH_INLINE constexpr Word add(const Integer& other) {
    DoubleWord sum = 0;
    for (std::size_t i = 0; i < Words; ++i) {
      sum = (sum >> 64) + words[i] + other.words[i];
      words[i] = static_cast<Word>(sum);
    }
    return static_cast<Word>(sum >> 64);
  }

  PQBATCH_INLINE constexpr Word subtract(const Integer& other) {
    DoubleWord difference = 0;
    for (std::size_t i = 0; i < Words; ++i) {
      difference = DoubleWord{words[i]} - other.words[i] - (difference >> 127);
      words[i] = static_cast<Word>(difference);
    }
    return static_cast<Word>(difference >> 127);
  }

  PQBATCH_INLINE constexpr Word scale(Word factor) {
    DoubleWord product = 0;
    for (Word& word : words) {
      product = (product >> 64) + DoubleWord{word} * factor;
      word = static_cast<Word>(product);
    }
    return static_cast<Word>(product >> 64);
  }

  // Adds other * factor, mod 2^(64 Words).
  template <std::size_t Size>
  PQBATCH_INLINE constexpr void add_multiple(const Integer<Size>& other, Word factor) {
    DoubleWord sum = 0;
    for (std::size_t i = 0; i < Words; ++i) {
      sum = (sum >> 64) + words[i] + (i < Size ? DoubleWord{other.words[i]} * factor : 0);
      words[i] = static_cast<Word>(sum);
    }
  }

  // Becomes one of two others, by a mask of all ones or zero.
  PQBATCH_INLINE constexpr void replace(Word mask, const Integer& if_set, const Integer& if_clear) {
    if (!__builtin_is_constant_evaluated()) {
      mask = concealed(mask);
    }
    for (std::size_t i = 0; i < Words; ++i) {
      words[i] = (if_set.words[i] & mask) | (if_clear.words[i] & ~mask);
    }
  }

  PQBATCH_INLINE constexpr bool operator<(const Integer& other) const {
    return Integer{*this}.subtract(other) != 0;
  }

  // Variable time.
  PQBATCH_INLINE constexpr std::size_t bit_length() const {
    std::size_t top = Words;
    while (top > 0 && words[top - 1] == 0) {
      --top;
    }
    return top == 0 ? 0 : 64 * top - __builtin_clzll(words[top - 1]);
  }

  // Variable time, and not for zero.
  PQBATCH_INLINE constexpr std::size_t trailing_zeros() const {
    std::size_t bottom = 0;
    while (words[bottom] == 0) {
      ++bottom;
    }
    return 64 * bottom + __builtin_ctzll(words[bottom]);
  }

  // From lower-case hexadecimal digits.
  static constexpr Integer from_hex(const char* digits) {
    Integer value{};
    for (; *digits != '\0'; ++digits) {
      value.scale(16);
      value.words[0] |= static_cast<Word>(*digits <= '9' ? *digits - '0' : *digits - 'a' + 10);
    }
    return value;
  }
};

// -1/odd mod 2^64. Each of Newton's steps doubles the right bits, of which there are three at
// first.
PQBATCH_INLINE constexpr Word negated_inverse(Word odd) {
  Word inverse = odd;
  for (int step = 0; step < 5; ++step) {
    inverse *= 2 - odd * inverse;
  }
  return 0 - inverse;
}

}  // namespace pqbatch
