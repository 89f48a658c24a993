# Every instruction set that kernels are compiled for. cmake/Kernels.cmake explains the columns,
# and batching/README.md how to add a row.

pqbatch_instruction_set(portable TAG Portable HEADER portable.h HASH_LANES 1)

pqbatch_instruction_set(mulx FOR x86_64 TAG Mulx HEADER mulx.h HASH_LANES 1
  FLAGS -mbmi2 -madx
  FEATURES bmi2 adx)

pqbatch_instruction_set(shani FOR x86_64 TAG ShaNi HEADER shani.h HASH_LANES 4 SHA256_ONLY
  FLAGS -msse4.1 -msha
  FEATURES pni ssse3 sse4_1 sha_ni)

pqbatch_instruction_set(avx2 FOR x86_64 TAG Avx2 HEADER avx2.h HASH_LANES 8
  FLAGS -mavx2 -mbmi -mbmi2
  FEATURES pni ssse3 sse4_1 sse4_2 popcnt avx avx2 bmi1 bmi2)

# What Skylake-SP has, and every AVX-512 processor since. Clang takes it to imply FMA and F16C.
pqbatch_instruction_set(avx512 FOR x86_64 TAG Avx512 HEADER avx512.h HASH_LANES 16
  FLAGS ${PQBATCH_avx2_FLAGS} -mavx512f -mavx512bw -mavx512dq -mavx512vl
  FEATURES ${PQBATCH_avx2_FEATURES} fma f16c avx512f avx512bw avx512dq avx512vl)

pqbatch_instruction_set(ifma FOR x86_64 TAG Ifma HEADER ifma.h HASH_LANES 16
  FLAGS ${PQBATCH_avx512_FLAGS} -madx -mavx512ifma
  FEATURES ${PQBATCH_avx512_FEATURES} adx avx512ifma)

# gcc's first scheduling pass lengthens the live ranges of an NTT or a hash until they spill.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set(no_spills -fno-schedule-insns)
endif()

# Every 64-bit ARM processor that runs Linux has NEON. Two of its Keccak states are in vectors, and
# two more in the general registers.
pqbatch_instruction_set(neon FOR aarch64 TAG Neon HEADER neon.h HASH_LANES 4 KECCAK_LANES 4
  FLAGS ${no_spills}
  FEATURES asimd)

# gcc 12 offers the SHA-256 intrinsics only together with those of AES.
pqbatch_instruction_set(neon-sha2 FOR aarch64 TAG NeonSha2 HEADER neon.h HASH_LANES 4
  SHA256_ONLY
  FLAGS -march=armv8-a+crypto ${no_spills}
  FEATURES asimd aes pmull sha2)

# The assemblers know SHA-3 only from Armv8.2 on, which implies the other three.
pqbatch_instruction_set(neon-sha3 FOR aarch64 TAG NeonSha3 HEADER neon.h HASH_LANES 4
  FLAGS -march=armv8.2-a+sha3 ${no_spills}
  FEATURES asimd sha3 atomics asimdrdm crc32)

# What neon-sha3 is to a scheme that also has SHA-2.
pqbatch_instruction_set(neon-sha512 FOR aarch64 TAG NeonSha512 HEADER neon.h HASH_LANES 4
  NAME neon-sha3
  FLAGS -march=armv8.2-a+crypto+sha3 ${no_spills}
  FEATURES ${PQBATCH_neon-sha3_FEATURES} aes pmull sha2 sha512)
