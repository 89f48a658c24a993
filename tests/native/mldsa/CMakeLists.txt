pqbatch_add_native_test(mldsa-test SOURCES arithmetic_test.cpp schedule_test.cpp
                        SETS portable avx2 avx512 neon SUBJECTS subjects.cpp)
# The schedule runs on eight lanes, which are wider than this file's registers.
set_source_files_properties(schedule_test.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)
