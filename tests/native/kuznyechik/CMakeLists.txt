pqbatch_add_native_test(kuznyechik-test SOURCES kuznyechik_test.cpp SUBJECTS avx2)
