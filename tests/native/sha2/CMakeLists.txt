include(${PROJECT_SOURCE_DIR}/batching/InstructionSets.cmake)

set(sources sha2_test.cpp)
if(PQBATCH_X86_64)
  list(APPEND sources subjects_shani.cpp)
  set_source_files_properties(subjects_shani.cpp
                              PROPERTIES COMPILE_OPTIONS "${PQBATCH_SHANI_FLAGS}")
endif()
pqbatch_add_native_test(sha2-test SOURCES ${sources})
