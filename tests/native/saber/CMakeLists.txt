include(${PROJECT_SOURCE_DIR}/batching/InstructionSets.cmake)

set(sources codec_test.cpp multiply_test.cpp secret_key_test.cpp subjects_portable.cpp
            $<TARGET_OBJECTS:saber-portable-kernels>)
if(PQBATCH_X86_64)
  list(APPEND sources subjects_avx2.cpp $<TARGET_OBJECTS:saber-avx2-kernels>
                      subjects_avx512.cpp $<TARGET_OBJECTS:saber-avx512-kernels>)
  set_source_files_properties(subjects_avx2.cpp PROPERTIES COMPILE_OPTIONS "${PQBATCH_AVX2_FLAGS}")
  set_source_files_properties(subjects_avx512.cpp
                              PROPERTIES COMPILE_OPTIONS "${PQBATCH_AVX512_FLAGS}")
elseif(PQBATCH_AARCH64)
  list(APPEND sources subjects_neon.cpp $<TARGET_OBJECTS:saber-neon-kernels>)
endif()
pqbatch_add_native_test(saber-test SOURCES ${sources})
