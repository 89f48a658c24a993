# conda's gcc keeps its binutils under names that CMake does not try, and says where if asked.
foreach(tool ar ranlib readelf)
  string(TOUPPER CMAKE_${tool} variable)
  if(NOT ${variable} OR ${variable} STREQUAL ":")
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-prog-name=${tool}
                    OUTPUT_VARIABLE ${variable} OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
endforeach()
