pqbatch_add_native_test(x25519-test SOURCES x25519_test.cpp
                        SETS portable avx2 ifma SUBJECTS subjects_@SET@.cpp)
# It also has the forms of eight lanes, which are wider than its registers.
set_source_files_properties(subjects_portable.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)
