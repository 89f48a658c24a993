include(${PROJECT_SOURCE_DIR}/batching/InstructionSets.cmake)

pqbatch_add_primitives(saber)

pqbatch_add_plugin(saber-portable ENTRY plugin.cpp KERNELS kernels_portable.cpp
                   DEFINES SABER_CPU_FEATURES=nullptr)

if(PQBATCH_X86_64)
  pqbatch_add_plugin(saber-avx2 ENTRY plugin.cpp KERNELS kernels_avx2.cpp
                     FLAGS ${PQBATCH_AVX2_FLAGS}
                     DEFINES SABER_AVX2 "SABER_CPU_FEATURES=\"${PQBATCH_AVX2_FEATURES}\"")
  pqbatch_add_plugin(saber-avx512 ENTRY plugin.cpp KERNELS kernels_avx512.cpp
                     FLAGS ${PQBATCH_AVX512_FLAGS}
                     DEFINES SABER_AVX512 "SABER_CPU_FEATURES=\"${PQBATCH_AVX512_FEATURES}\"")
endif()
