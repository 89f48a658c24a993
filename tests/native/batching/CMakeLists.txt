include(${PROJECT_SOURCE_DIR}/batching/InstructionSets.cmake)

set(sources sponge_test.cpp constant_time_test.cpp subjects_portable.cpp)
if(PQBATCH_X86_64)
  list(APPEND sources subjects_avx2.cpp subjects_avx512.cpp)
  set_source_files_properties(subjects_avx2.cpp PROPERTIES COMPILE_OPTIONS "${PQBATCH_AVX2_FLAGS}")
  set_source_files_properties(subjects_avx512.cpp
                              PROPERTIES COMPILE_OPTIONS "${PQBATCH_AVX512_FLAGS}")
elseif(PQBATCH_AARCH64)
  list(APPEND sources subjects_neon.cpp subjects_neon_sha3.cpp)
  set_source_files_properties(subjects_neon_sha3.cpp
                              PROPERTIES COMPILE_OPTIONS "${PQBATCH_NEON_SHA3_FLAGS}")
endif()
pqbatch_add_native_test(batching-test SOURCES ${sources})
