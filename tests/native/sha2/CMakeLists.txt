pqbatch_add_native_test(sha2-test SOURCES sha2_test.cpp SUBJECTS shani neon_sha2 neon_sha512)
