# pqbatch_add_native_test(NAME SOURCES files... [LIBRARIES targets...])
#
# A GoogleTest program, built by the target native-tests and run by ctest.
function(pqbatch_add_native_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${ARG_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE GTest::gtest_main ${ARG_LIBRARIES})
  add_dependencies(native-tests ${name})
  add_test(NAME ${name} COMMAND ${name})
endfunction()
