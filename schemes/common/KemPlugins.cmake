include(${PROJECT_SOURCE_DIR}/batching/isa/InstructionSets.cmake)

# pqbatch_add_kem_plugins(SCHEME)
#
# A plug-in for each instruction set, from the calling folder's plugin.cpp and kernels_SET.cpp.
# plugin.cpp sees the macros SCHEME_SET and SCHEME_CPU_FEATURES, in capitals.
function(pqbatch_add_kem_plugins scheme)
  string(TOUPPER ${scheme} SCHEME)

  # The C library links the same objects, and must not need libstdc++.
  set(for_c -fno-exceptions)

  pqbatch_add_plugin(${scheme}-portable ENTRY plugin.cpp KERNELS kernels_portable.cpp FLAGS ${for_c}
                     DEFINES ${SCHEME}_CPU_FEATURES=nullptr)

  if(PQBATCH_X86_64)
    pqbatch_add_plugin(${scheme}-avx2 ENTRY plugin.cpp KERNELS kernels_avx2.cpp
                       FLAGS ${for_c} ${PQBATCH_AVX2_FLAGS}
                       DEFINES ${SCHEME}_AVX2
                               "${SCHEME}_CPU_FEATURES=\"${PQBATCH_AVX2_FEATURES}\"")
    pqbatch_add_plugin(${scheme}-avx512 ENTRY plugin.cpp KERNELS kernels_avx512.cpp
                       FLAGS ${for_c} ${PQBATCH_AVX512_FLAGS}
                       DEFINES ${SCHEME}_AVX512
                               "${SCHEME}_CPU_FEATURES=\"${PQBATCH_AVX512_FEATURES}\"")
  endif()

  if(PQBATCH_AARCH64)
    # gcc's first scheduling pass lengthens the NTT's live ranges until they spill.
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
      set(no_spills -fno-schedule-insns)
    endif()
    pqbatch_add_plugin(${scheme}-neon ENTRY plugin.cpp KERNELS kernels_neon.cpp
                       FLAGS ${for_c} ${PQBATCH_NEON_FLAGS} ${no_spills}
                       DEFINES ${SCHEME}_NEON
                               "${SCHEME}_CPU_FEATURES=\"${PQBATCH_NEON_FEATURES}\"")
    pqbatch_add_plugin(${scheme}-neon-sha3 ENTRY plugin.cpp KERNELS kernels_neon_sha3.cpp
                       FLAGS ${for_c} ${PQBATCH_NEON_SHA3_FLAGS} ${no_spills}
                       DEFINES ${SCHEME}_NEON_SHA3
                               "${SCHEME}_CPU_FEATURES=\"${PQBATCH_NEON_SHA3_FEATURES}\"")
  endif()
endfunction()
