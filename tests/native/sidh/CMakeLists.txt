pqbatch_add_native_test(inversion-test SOURCES inversion_test.cpp)
