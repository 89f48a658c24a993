pqbatch_add_native_test(clocks-test SOURCES clocks_test.cpp
                        ${PROJECT_SOURCE_DIR}/harness/runner/clocks.cpp)
pqbatch_add_native_test(
  interruptions-test SOURCES interruptions_test.cpp ${PROJECT_SOURCE_DIR}/harness/runner/clocks.cpp
  ${PROJECT_SOURCE_DIR}/harness/runner/interruptions.cpp)

# The runner uses it only under an emulator.
if(PQBATCH_ARCHITECTURE STREQUAL "aarch64" AND CMAKE_CROSSCOMPILING)
  set(runner ${PROJECT_SOURCE_DIR}/harness/runner)
  set(counter ${runner}/a64_rewriter.cpp ${runner}/block_counter.cpp)
  get_source_file_property(options ${runner}/block_counter.cpp DIRECTORY ${runner} COMPILE_OPTIONS)
  set_source_files_properties(${counter} PROPERTIES COMPILE_OPTIONS "${options}")
  pqbatch_add_native_test(block-counter-test SOURCES block_counter_test.cpp ${counter}
                          ${runner}/clocks.cpp)
endif()
