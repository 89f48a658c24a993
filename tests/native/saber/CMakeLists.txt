pqbatch_add_native_test(saber-test SOURCES codec_test.cpp hashes_test.cpp multiply_test.cpp
                                           secret_key_test.cpp
                        SETS portable avx2 avx512 neon SUBJECTS subjects_@SET@.cpp)
set_source_files_properties(hashes_test.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)
foreach(tier portable avx2 avx512 neon)
  if(TARGET saber-${tier}-kernels)
    target_sources(saber-test PRIVATE $<TARGET_OBJECTS:saber-${tier}-kernels>)
  endif()
endforeach()
