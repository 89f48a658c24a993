add_library(native-test-cpu OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/harness/runner/cpu.cpp)
# clang-tidy sees this source in the runner.
set_target_properties(native-test-cpu PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# pqbatch_add_native_test(NAME SOURCES files... [SETS sets... SUBJECTS files...]
#                         [LIBRARIES targets...])
#
# A GoogleTest program, built by the target native-tests and run by ctest. SUBJECTS go to
# pqbatch_add_kernels, and SOURCES get their cases from tests/native/batching/kernel_test.h.
function(pqbatch_add_native_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;SETS;SUBJECTS;LIBRARIES")
  add_executable(${name} ${ARG_SOURCES})
  # Quick to compile. The Python tests run the code that is timed.
  target_compile_options(${name} PRIVATE -O1)
  pqbatch_add_kernels(made ${name} SETS ${ARG_SETS} SOURCES ${ARG_SUBJECTS} FLAGS -O1)
  foreach(kernels IN LISTS made)
    get_target_property(set ${kernels} PQBATCH_ISA_SET)
    list(JOIN PQBATCH_${set}_FEATURES " " features)
    list(APPEND tags ${PQBATCH_${set}_TAG})
    string(REPLACE - _ set ${set})
    list(APPEND names "\"${set}\"")
    list(APPEND needs "\"${features}\"")
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:${kernels}>)
  endforeach()
  if(made)
    foreach(column tags names needs)
      list(JOIN ${column} , joined)
      string(TOUPPER ${column} COLUMN)
      target_compile_definitions(${name} PRIVATE "PQBATCH_TEST_${COLUMN}=${joined}")
    endforeach()
    target_link_libraries(${name} PRIVATE native-test-cpu)
  endif()
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE GTest::gtest_main ${ARG_LIBRARIES})
  add_dependencies(native-tests ${name})
  add_test(NAME ${name} COMMAND ${name})
endfunction()
