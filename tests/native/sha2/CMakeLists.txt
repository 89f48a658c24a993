include(${PROJECT_SOURCE_DIR}/batching/InstructionSets.cmake)

set(sources sha2_test.cpp)
if(PQBATCH_X86_64)
  list(APPEND sources subjects_shani.cpp)
  set_source_files_properties(subjects_shani.cpp
                              PROPERTIES COMPILE_OPTIONS "${PQBATCH_SHANI_FLAGS}")
elseif(PQBATCH_AARCH64)
  list(APPEND sources subjects_neon_sha2.cpp subjects_neon_sha3.cpp)
  set_source_files_properties(subjects_neon_sha2.cpp
                              PROPERTIES COMPILE_OPTIONS "${PQBATCH_NEON_SHA2_FLAGS}")
  set_source_files_properties(subjects_neon_sha3.cpp
                              PROPERTIES COMPILE_OPTIONS "${PQBATCH_NEON_SHA512_FLAGS}")
endif()
pqbatch_add_native_test(sha2-test SOURCES ${sources})
