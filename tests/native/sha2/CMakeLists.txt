pqbatch_add_native_test(sha2-test SOURCES sha2_test.cpp
                        SETS portable shani neon-sha2 neon-sha512 SUBJECTS subjects.cpp)
