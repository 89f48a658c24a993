include(${PROJECT_SOURCE_DIR}/batching/InstructionSets.cmake)

set(sources kuznyechik_test.cpp)
if(PQBATCH_X86_64)
  list(APPEND sources subjects_avx2.cpp)
  set_source_files_properties(subjects_avx2.cpp PROPERTIES COMPILE_OPTIONS "${PQBATCH_AVX2_FLAGS}")
endif()
pqbatch_add_native_test(kuznyechik-test SOURCES ${sources})
