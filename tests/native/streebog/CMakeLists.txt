include(${PROJECT_SOURCE_DIR}/batching/InstructionSets.cmake)

set(sources streebog_test.cpp)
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
pqbatch_add_native_test(streebog-test SOURCES ${sources})

find_path(NETTLE_INCLUDE_DIR nettle/streebog.h)
find_library(NETTLE_LIBRARY nettle)
if(NETTLE_INCLUDE_DIR AND NETTLE_LIBRARY)
  target_compile_definitions(streebog-test PRIVATE PQBATCH_HAVE_NETTLE)
  target_include_directories(streebog-test SYSTEM PRIVATE ${NETTLE_INCLUDE_DIR})
  target_link_libraries(streebog-test PRIVATE ${NETTLE_LIBRARY})
else()
  message(STATUS "No nettle with Streebog (nettle-dev): streebog-test will use its recorded sum")
endif()
