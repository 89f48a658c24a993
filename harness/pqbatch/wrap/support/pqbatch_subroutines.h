/* Plain versions of SUPERCOP's common subroutines, for a folder outside its tree. */
#pragma once
#include "pqbatch_integers.h"

#define PQBATCH_VERIFY(name, bytes)                                        \
  static inline int name(const unsigned char* x, const unsigned char* y) { \
    unsigned difference = 0;                                               \
    for (int i = 0; i < (bytes); ++i) {                                    \
      difference |= x[i] ^ y[i];                                           \
    }                                                                      \
    return -(int)pqbatch_is_nonzero(difference);                           \
  }

/* Batcher's merge exchange (Knuth, algorithm 5.2.2M): what it compares depends on n alone. */
#define PQBATCH_SORT(name, T)                                                   \
  static inline void name(void* array, long long n) {                           \
    long long half = 1;                                                         \
    while (2 * half < n) {                                                      \
      half *= 2;                                                                \
    }                                                                           \
    for (long long p = half; p > 0; p /= 2) {                                   \
      for (long long q = half, r = 0, d = p; d > 0; d = q - p, q /= 2, r = p) { \
        for (long long i = 0; i < n - d; ++i) {                                 \
          if ((i & p) == r) {                                                   \
            T##_minmax((T*)array + i, (T*)array + i + d);                       \
          }                                                                     \
        }                                                                       \
      }                                                                         \
    }                                                                           \
  }

/* These two need <openssl/evp.h>. */
#define PQBATCH_HASH(name, algorithm)                                                         \
  static inline int name(unsigned char* out, const unsigned char* in, unsigned long long n) { \
    return EVP_Digest(in, n, out, NULL, algorithm(), NULL) - 1;                               \
  }

#define PQBATCH_STREAM(name, algorithm)                                                           \
  static inline int name##_xor(unsigned char* out, const unsigned char* in, unsigned long long n, \
                               const unsigned char* nonce, const unsigned char* key) {            \
    EVP_CIPHER_CTX* cipher = EVP_CIPHER_CTX_new();                                                \
    int written = 0;                                                                              \
    const int done = cipher && EVP_EncryptInit_ex(cipher, algorithm(), NULL, key, nonce) &&       \
                     EVP_EncryptUpdate(cipher, out, &written, in, (int)n);                        \
    EVP_CIPHER_CTX_free(cipher);                                                                  \
    return done - 1;                                                                              \
  }                                                                                               \
  static inline int name(unsigned char* out, unsigned long long n, const unsigned char* nonce,    \
                         const unsigned char* key) {                                              \
    __builtin_memset(out, 0, n);                                                                  \
    return name##_xor(out, out, n, nonce, key);                                                   \
  }
