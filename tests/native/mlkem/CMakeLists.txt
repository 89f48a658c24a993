pqbatch_add_native_test(mlkem-test SOURCES arithmetic_test.cpp hashing_test.cpp
                        SUBJECTS portable avx2 avx512 neon)
