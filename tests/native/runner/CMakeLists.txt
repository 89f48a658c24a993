pqbatch_add_native_test(clocks-test SOURCES clocks_test.cpp
                        ${PROJECT_SOURCE_DIR}/harness/runner/clocks.cpp)
pqbatch_add_native_test(
  interruptions-test SOURCES interruptions_test.cpp ${PROJECT_SOURCE_DIR}/harness/runner/clocks.cpp
  ${PROJECT_SOURCE_DIR}/harness/runner/interruptions.cpp)
