pqbatch_add_native_test(batching-test SOURCES sponge_test.cpp constant_time_test.cpp
                        SETS portable avx2 avx512 neon neon-sha3 SUBJECTS subjects_@SET@.cpp)
target_compile_options(batching-test-portable-kernels PRIVATE -Wno-psabi)
