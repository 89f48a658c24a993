# For each instruction-set tag: its compiler flags, and every CPU feature that those flags let the
# compiler use, as /proc/cpuinfo spells them.
set(PQBATCH_AVX2_FLAGS -mavx2 -mbmi -mbmi2)
set(PQBATCH_AVX2_FEATURES "pni ssse3 sse4_1 sse4_2 popcnt avx avx2 bmi1 bmi2")

# What Skylake-SP has, and every AVX-512 processor since. Clang takes it to imply FMA and F16C.
set(PQBATCH_AVX512_FLAGS ${PQBATCH_AVX2_FLAGS} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
set(PQBATCH_AVX512_FEATURES "${PQBATCH_AVX2_FEATURES} fma f16c avx512f avx512bw avx512dq avx512vl")

set(PQBATCH_MULX_FLAGS -mbmi2 -madx)
set(PQBATCH_MULX_FEATURES "bmi2 adx")

set(PQBATCH_IFMA_FLAGS ${PQBATCH_AVX512_FLAGS} -madx -mavx512ifma)
set(PQBATCH_IFMA_FEATURES "${PQBATCH_AVX512_FEATURES} adx avx512ifma")

set(PQBATCH_SHANI_FLAGS -msse4.1 -msha)
set(PQBATCH_SHANI_FEATURES "pni ssse3 sse4_1 sha_ni")

# Every 64-bit ARM processor that runs Linux has NEON.
set(PQBATCH_NEON_FLAGS "")
set(PQBATCH_NEON_FEATURES "asimd")

# The assemblers know SHA-3 only from Armv8.2 on, which implies the other three.
set(PQBATCH_NEON_SHA3_FLAGS -march=armv8.2-a+sha3)
set(PQBATCH_NEON_SHA3_FEATURES "asimd sha3 atomics asimdrdm crc32")

# gcc 12 offers the SHA-256 intrinsics only together with those of AES.
set(PQBATCH_NEON_SHA2_FLAGS -march=armv8-a+crypto)
set(PQBATCH_NEON_SHA2_FEATURES "asimd aes pmull sha2")

set(PQBATCH_NEON_SHA512_FLAGS -march=armv8.2-a+crypto+sha3)
set(PQBATCH_NEON_SHA512_FEATURES "${PQBATCH_NEON_SHA3_FEATURES} aes pmull sha2 sha512")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(PQBATCH_AARCH64 ON)
else()
  set(PQBATCH_AARCH64 OFF)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(PQBATCH_X86_64 ON)
else()
  set(PQBATCH_X86_64 OFF)
endif()
