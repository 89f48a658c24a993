/* SUPERCOP's integer functions, for a folder outside its tree. PQBATCH_INTEGERS(crypto_int16, T, U)
 * defines them for the type T, whose unsigned twin is U. A mask is 0 or all ones. */
#pragma once
#include <stdint.h>

#define PQBATCH_BITS(T) ((int)(8 * sizeof(T)))
#define PQBATCH_IS_SIGNED(T) ((T)(-1) < 1)

/* NAME_01 and NAME_mask, from an expression that is 0 or 1. */
#define PQBATCH_PREDICATE(name, T, parameters, arguments, bit) \
  static inline T name##_01 parameters { return (T)(bit); }    \
  static inline T name##_mask parameters { return (T)(0 - (uint64_t)name##_01 arguments); }

/* Hides a value's range, so that the compiler cannot turn a mask back into a branch. */
static inline uint64_t pqbatch_opaque(uint64_t x) {
  __asm__("" : "+r"(x));
  return x;
}

static inline uint64_t pqbatch_is_nonzero(uint64_t x) { return pqbatch_opaque((x | -x) >> 63); }

/* The borrow of x - y. Moving the sign bit orders signed values as unsigned ones. */
static inline uint64_t pqbatch_is_below(uint64_t x, uint64_t y, uint64_t are_signed) {
  x ^= are_signed << 63;
  y ^= are_signed << 63;
  return pqbatch_opaque(((~x & y) | (~(x ^ y) & (x - y))) >> 63);
}

#define PQBATCH_INTEGERS(n, T, U)                                                                  \
  PQBATCH_PREDICATE(n##_topbit, T, (T x), (x), pqbatch_opaque((U)x >> (PQBATCH_BITS(T) - 1)))      \
  PQBATCH_PREDICATE(n##_negative, T, (T x), (x), n##_topbit_01(x))                                 \
  PQBATCH_PREDICATE(n##_bottombit, T, (T x), (x), pqbatch_opaque(x & 1))                           \
  PQBATCH_PREDICATE(n##_nonzero, T, (T x), (x), pqbatch_is_nonzero(x))                             \
  PQBATCH_PREDICATE(n##_zero, T, (T x), (x), 1 ^ pqbatch_is_nonzero(x))                            \
  PQBATCH_PREDICATE(n##_unequal, T, (T x, T y), (x, y), pqbatch_is_nonzero(x ^ y))                 \
  PQBATCH_PREDICATE(n##_equal, T, (T x, T y), (x, y), 1 ^ pqbatch_is_nonzero(x ^ y))               \
  PQBATCH_PREDICATE(n##_smaller, T, (T x, T y), (x, y),                                            \
                    pqbatch_is_below(x, y, PQBATCH_IS_SIGNED(T)))                                  \
  PQBATCH_PREDICATE(n##_leq, T, (T x, T y), (x, y), 1 ^ n##_smaller_01(y, x))                      \
  PQBATCH_PREDICATE(n##_positive, T, (T x), (x), n##_smaller_01(0, x))                             \
  static inline T n##_shlmod(T x, T s) { return (T)((uint64_t)x << (s & (PQBATCH_BITS(T) - 1))); } \
  static inline T n##_shrmod(T x, T s) { return (T)(x >> (s & (PQBATCH_BITS(T) - 1))); }           \
  PQBATCH_PREDICATE(n##_bitmod, T, (T x, T s), (x, s), n##_bottombit_01(n##_shrmod(x, s)))         \
  PQBATCH_PREDICATE(n##_bitinrangepublicpos, T, (T x, T s), (x, s), n##_bitmod_01(x, s))           \
  static inline T n##_min(T x, T y) { return (T)(x ^ ((x ^ y) & n##_smaller_mask(y, x))); }        \
  static inline T n##_max(T x, T y) { return (T)(x ^ y ^ n##_min(x, y)); }                         \
  static inline void n##_minmax(T* x, T* y) {                                                      \
    const T least = n##_min(*x, *y);                                                               \
    *y = (T)(*x ^ *y ^ least);                                                                     \
    *x = least;                                                                                    \
  }                                                                                                \
  static inline int n##_ones_num(T x) { return __builtin_popcountll((U)x); }                       \
  static inline int n##_bottomzeros_num(T x) { return n##_ones_num((T)(~x & ((U)x - 1))); }        \
  static inline T n##_load(const unsigned char* bytes) {                                           \
    T x;                                                                                           \
    __builtin_memcpy(&x, bytes, sizeof x); /* every supported machine is little-endian */          \
    return x;                                                                                      \
  }                                                                                                \
  static inline void n##_store(unsigned char* bytes, T x) {                                        \
    __builtin_memcpy(bytes, &x, sizeof x);                                                         \
  }                                                                                                \
  static inline T n##_load_bigendian(const unsigned char* bytes) {                                 \
    return (T)(__builtin_bswap64((U)n##_load(bytes)) >> (64 - PQBATCH_BITS(T)));                   \
  }                                                                                                \
  static inline void n##_store_bigendian(unsigned char* bytes, T x) {                              \
    n##_store(bytes, n##_load_bigendian((const unsigned char*)&x));                                \
  }
