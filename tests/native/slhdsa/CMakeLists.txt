pqbatch_add_native_test(slhdsa-test SOURCES lanes_test.cpp)
