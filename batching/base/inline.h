// Inlining and unrolling, spelled for gcc, clang and nvcc.
//
// The linker keeps one copy of each inline function, whatever flags it was compiled with. So every
// function in a kernel is either PQBATCH_INLINE or a template over an instruction-set tag.
#pragma once

#ifdef __CUDACC__
#define PQBATCH_INLINE __host__ __device__ __forceinline__
#define PQBATCH_UNROLL _Pragma("unroll")
#define PQBATCH_NO_UNROLL _Pragma("unroll 1")
#elif defined(__clang__)
#define PQBATCH_INLINE __attribute__((always_inline)) inline
#define PQBATCH_UNROLL _Pragma("unroll")
#define PQBATCH_NO_UNROLL _Pragma("unroll 1")
#else
#define PQBATCH_INLINE __attribute__((always_inline)) inline
#define PQBATCH_UNROLL _Pragma("GCC unroll 32")
#define PQBATCH_NO_UNROLL _Pragma("GCC unroll 1")
#endif

#define PQBATCH_NOINLINE __attribute__((noinline))
