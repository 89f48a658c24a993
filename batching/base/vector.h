// SIMD vectors as the compiler's own types, and the moves that need no intrinsics.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "batching/base/inline.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bytes are read as little-endian words");

namespace pqbatch {

namespace detail {

template <class T, std::size_t Lanes>
struct VectorOf {
  typedef T Type __attribute__((vector_size(sizeof(T) * Lanes)));
};

template <class T>
struct VectorOf<T, 1> {
  using Type = T;
};

}  // namespace detail

// Lanes values of T with element-wise operators. One lane is T itself.
template <class T, std::size_t Lanes>
using Vector = typename detail::VectorOf<T, Lanes>::Type;

// A full register of T.
template <class T, class Isa>
using Register = Vector<T, Isa::kVectorBytes / sizeof(T)>;

// Loads and stores at any address.
template <class V>
PQBATCH_INLINE V load(const void* from) {
  V value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class V>
PQBATCH_INLINE void store(void* to, V value) {
  std::memcpy(to, &value, sizeof value);
}

// The same bits as another type.
template <class To, class From>
PQBATCH_INLINE To bit_cast(From value) {
  static_assert(sizeof(To) == sizeof(From));
  return load<To>(&value);
}

// The same table, with its contents hidden from the optimiser. Left to see them, compilers build
// vector constants from immediates or rewrite products by them, and either is slower than a load.
template <class T>
PQBATCH_INLINE const T& opaque(const T& table) {
  const T* address = &table;
  __asm__("" : "+r"(address));
  return *address;
}

namespace detail {

template <class Pattern, class V, std::size_t... I>
PQBATCH_INLINE V shuffle(V a, V b, std::index_sequence<I...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, Pattern::source(I, sizeof...(I))...);
#else
  return __builtin_shuffle(a, b, V{Pattern::source(I, sizeof...(I))...});
#endif
}

template <std::size_t Block, bool Odd>
struct EveryOtherBlock {
  static constexpr std::size_t source(std::size_t i, std::size_t lanes) {
    return (i & ~Block) + (Odd ? Block : 0) + ((i & Block) != 0 ? lanes : 0);
  }
};

}  // namespace detail

// Views a and b as n lanes of T each. Lane i of the result is lane Pattern::source(i, n) of the
// 2n lanes of a followed by b.
template <class T, class Pattern, class V>
PQBATCH_INLINE V shuffle(V a, V b) {
  constexpr std::size_t kLanes = sizeof(V) / sizeof(T);
  using View = Vector<T, kLanes>;
  return bit_cast<V>(detail::shuffle<Pattern>(bit_cast<View>(a), bit_cast<View>(b),
                                              std::make_index_sequence<kLanes>{}));
}

// A pattern: within each 16 bytes, the lower or upper lanes of two vectors by turns.
template <class T, bool Upper>
struct Interleaved {
  static constexpr std::size_t source(std::size_t i, std::size_t lanes) {
    constexpr std::size_t kBlock = 16 / sizeof(T);
    return i / kBlock * kBlock + i % kBlock / 2 + (Upper ? kBlock / 2 : 0) + i % 2 * lanes;
  }
};

// A pattern: the even (First = 0) or odd lanes of one vector and then of the other.
template <std::size_t First>
struct EveryOther {
  static constexpr std::size_t source(std::size_t i, std::size_t /*lanes*/) {
    return First + 2 * i;
  }
};

// Swaps the odd blocks of a with the even blocks of b, a block being Block lanes of T:
// (a0 a1 a2 a3), (b0 b1 b2 b3) become (a0 b0 a2 b2), (a1 b1 a3 b3). It is its own inverse.
template <class T, std::size_t Block, class V>
PQBATCH_INLINE void exchange(V& a, V& b) {
  const V even = shuffle<T, detail::EveryOtherBlock<Block, false>>(a, b);
  b = shuffle<T, detail::EveryOtherBlock<Block, true>>(a, b);
  a = even;
}

// Transposes the square matrix of T whose rows are the given vectors, or each of several that stand
// side by side in them.
template <class T, std::size_t Block = 1, class V, std::size_t Rows>
PQBATCH_INLINE void transpose(V (&rows)[Rows]) {
  static_assert(sizeof(V) % (Rows * sizeof(T)) == 0);
  if constexpr (Block < Rows) {
    PQBATCH_UNROLL
    for (std::size_t i = 0; i < Rows; ++i) {
      if ((i & Block) == 0) {
        exchange<T, Block>(rows[i], rows[i + Block]);
      }
    }
    transpose<T, 2 * Block>(rows);
  }
}

}  // namespace pqbatch
