pqbatch_add_native_test(kuznyechik-test SOURCES kuznyechik_test.cpp
                        SETS portable avx2 neon SUBJECTS subjects.cpp)
