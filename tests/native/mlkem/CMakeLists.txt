include(${PROJECT_SOURCE_DIR}/batching/InstructionSets.cmake)

set(sources arithmetic_test.cpp hashing_test.cpp subjects_portable.cpp)
if(PQBATCH_X86_64)
  list(APPEND sources subjects_avx2.cpp subjects_avx512.cpp)
  set_source_files_properties(subjects_avx2.cpp PROPERTIES COMPILE_OPTIONS "${PQBATCH_AVX2_FLAGS}")
  set_source_files_properties(subjects_avx512.cpp
                              PROPERTIES COMPILE_OPTIONS "${PQBATCH_AVX512_FLAGS}")
elseif(PQBATCH_AARCH64)
  list(APPEND sources subjects_neon.cpp)
endif()
pqbatch_add_native_test(mlkem-test SOURCES ${sources})
