pqbatch_add_native_test(mlkem-test SOURCES arithmetic_test.cpp hashing_test.cpp
                        SETS portable avx2 avx512 neon SUBJECTS subjects_@SET@.cpp)
