include(${PROJECT_SOURCE_DIR}/batching/isa/InstructionSets.cmake)

# pqbatch_add_native_test(NAME SOURCES files... [SUBJECTS sets...] [LIBRARIES targets...])
#
# A GoogleTest program, built by the target native-tests and run by ctest. For each instruction set
# of SUBJECTS that this architecture has, subjects_SET.cpp is compiled with the flags of that set.
function(pqbatch_add_native_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;SUBJECTS;LIBRARIES")
  add_executable(${name} ${ARG_SOURCES})
  foreach(subject IN LISTS ARG_SUBJECTS)
    if(subject STREQUAL portable OR (PQBATCH_AARCH64 AND subject MATCHES "^neon")
       OR (PQBATCH_X86_64 AND NOT subject MATCHES "^neon"))
      string(TOUPPER ${subject} upper)
      target_sources(${name} PRIVATE subjects_${subject}.cpp)
      set_source_files_properties(subjects_${subject}.cpp
                                  PROPERTIES COMPILE_OPTIONS "${PQBATCH_${upper}_FLAGS}")
    endif()
  endforeach()
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  # Quick to compile. The Python tests run the code that is timed.
  target_compile_options(${name} PRIVATE -O1)
  target_link_libraries(${name} PRIVATE GTest::gtest_main ${ARG_LIBRARIES})
  add_dependencies(native-tests ${name})
  add_test(NAME ${name} COMMAND ${name})
endfunction()
