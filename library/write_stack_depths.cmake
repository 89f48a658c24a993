# The step of the build that StackDepths.cmake sets up.
set(ENV{LC_ALL} C)
execute_process(
  COMMAND ${readelf} -W -S -s -r ${kernels} ${others}
  COMMAND awk -v "kernels=${kernels}" -v "slots=${slots}" -v report=${report}
          -f ${CMAKE_CURRENT_LIST_DIR}/stack_depth.awk
  OUTPUT_VARIABLE depths ERROR_VARIABLE reason RESULTS_VARIABLE results)
if(NOT results STREQUAL "0;0")
  message(FATAL_ERROR "The stack that libpqbatch_${scheme} must wipe cannot be bounded, so it is "
                      "not built: ${reason}(${results})\nIt needs readelf, awk, and gcc 10 or "
                      "clang 13 or later, with no option that makes a frame's size vary. If a "
                      "compiler cache lost the reports, set CCACHE_DISABLE=1 and build anew.")
endif()
list(JOIN depths ", " depths)
string(TOUPPER ${scheme} SCHEME)
configure_file(${CMAKE_CURRENT_LIST_DIR}/stack_depths.cpp.in ${output} @ONLY)
file(TOUCH ${output})
