pqbatch_add_native_test(batching-test SOURCES sponge_test.cpp constant_time_test.cpp
                        SUBJECTS portable avx2 avx512 neon neon_sha3)
