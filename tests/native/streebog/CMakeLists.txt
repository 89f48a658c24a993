pqbatch_add_native_test(streebog-test SOURCES streebog_test.cpp
                        SETS portable avx2 avx512 neon neon-sha3 SUBJECTS subjects_@SET@.cpp)

find_path(NETTLE_INCLUDE_DIR nettle/streebog.h)
find_library(NETTLE_LIBRARY nettle)
if(NETTLE_INCLUDE_DIR AND NETTLE_LIBRARY)
  target_compile_definitions(streebog-test PRIVATE PQBATCH_HAVE_NETTLE)
  target_include_directories(streebog-test SYSTEM PRIVATE ${NETTLE_INCLUDE_DIR})
  target_link_libraries(streebog-test PRIVATE ${NETTLE_LIBRARY})
else()
  message(STATUS "No nettle with Streebog (nettle-dev): streebog-test will use its recorded sum")
endif()
