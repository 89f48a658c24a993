include(${PROJECT_SOURCE_DIR}/batching/InstructionSets.cmake)

pqbatch_add_primitives(mlkem)

# The C library links the same objects, and must not need libstdc++.
set(for_c -fno-exceptions)

pqbatch_add_plugin(mlkem-portable ENTRY plugin.cpp KERNELS kernels_portable.cpp FLAGS ${for_c}
                   DEFINES MLKEM_CPU_FEATURES=nullptr)

if(PQBATCH_X86_64)
  pqbatch_add_plugin(mlkem-avx2 ENTRY plugin.cpp KERNELS kernels_avx2.cpp
                     FLAGS ${for_c} ${PQBATCH_AVX2_FLAGS}
                     DEFINES MLKEM_AVX2 "MLKEM_CPU_FEATURES=\"${PQBATCH_AVX2_FEATURES}\"")
  pqbatch_add_plugin(mlkem-avx512 ENTRY plugin.cpp KERNELS kernels_avx512.cpp
                     FLAGS ${for_c} ${PQBATCH_AVX512_FLAGS}
                     DEFINES MLKEM_AVX512 "MLKEM_CPU_FEATURES=\"${PQBATCH_AVX512_FEATURES}\"")
endif()

if(PQBATCH_AARCH64)
  # gcc's first scheduling pass lengthens the NTT's live ranges until they spill.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set(no_spills -fno-schedule-insns)
  endif()
  pqbatch_add_plugin(mlkem-neon ENTRY plugin.cpp KERNELS kernels_neon.cpp
                     FLAGS ${for_c} ${PQBATCH_NEON_FLAGS} ${no_spills}
                     DEFINES MLKEM_NEON "MLKEM_CPU_FEATURES=\"${PQBATCH_NEON_FEATURES}\"")
  pqbatch_add_plugin(mlkem-neon-sha3 ENTRY plugin.cpp KERNELS kernels_neon_sha3.cpp
                     FLAGS ${for_c} ${PQBATCH_NEON_SHA3_FLAGS} ${no_spills}
                     DEFINES MLKEM_NEON_SHA3 "MLKEM_CPU_FEATURES=\"${PQBATCH_NEON_SHA3_FEATURES}\"")
endif()
