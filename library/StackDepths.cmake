# How much stack the libraries wipe follows from what the compiler in use made of them. Nothing
# that it built is run, so this holds for a cross build and for code that this processor lacks.

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # gcc's -fstack-usage does not name symbols. The option that does is in a file of specs, because
  # clang-tidy reads these command lines and rejects it.
  set(report_option -specs=${CMAKE_CURRENT_LIST_DIR}/report_frames.specs)
  set(report_ending ci)
  set(oldest_compiler 10)
else()
  set(report_option -fstack-usage)
  if(PQBATCH_LIBRARY_ONLY AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=[^ ]*address")
    list(APPEND report_option "SHELL:-mllvm -asan-stack-dynamic-alloca=0")
  endif()
  set(report_ending su)
  set(oldest_compiler 13)
endif()

# An older compiler still builds the lab, and is refused when it comes to the libraries.
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest_compiler)
  set(report_option "")
endif()

# pqbatch_add_stack_depths(SCHEME KERNELS targets... OTHERS targets... [SLOTS groups...])
#
# The object library library-SCHEME-stack, which defines SCHEME::kJobStackBytes of stack_depths.h.
# KERNELS has an object library for each tier. SLOTS are as in stack_depth.awk.
function(pqbatch_add_stack_depths scheme)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "KERNELS;OTHERS;SLOTS")
  foreach(target IN LISTS ARG_KERNELS ARG_OTHERS)
    # Code that is generated when linking would not be the code that was measured.
    target_compile_options(${target} PRIVATE ${report_option} -ffunction-sections -fno-lto)
  endforeach()
  list(TRANSFORM ARG_KERNELS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE kernels)
  list(TRANSFORM ARG_OTHERS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE others)

  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${scheme}_stack_depths.cpp)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -Dscheme=${scheme} "-Dkernels=${kernels}" "-Dothers=${others}"
            "-Dslots=${ARG_SLOTS}" -Dreport=${report_ending} -Dreadelf=${CMAKE_READELF}
            -Doutput=${source} -P ${here}/write_stack_depths.cmake
    DEPENDS ${ARG_KERNELS} ${ARG_OTHERS} ${kernels} ${others} ${here}/write_stack_depths.cmake
            ${here}/stack_depth.awk ${here}/stack_depths.cpp.in
    VERBATIM)
  add_library(library-${scheme}-stack OBJECT EXCLUDE_FROM_ALL ${source})
endfunction()
