# pqbatch_add_unbuilt(NAME REASON SOURCES files... [DEFINES macros...])
#
# Call it for every optional plug-in. Where NAME is not built, a stand-in is installed in unbuilt/,
# with REASON in a file beside it, so that the harness lists its implementations and skips them.
# SOURCES hold the real descriptors and no kernel, and see PQBATCH_UNBUILT. Where NAME is built, the
# stand-in is left for the tests to make and compare with it.
function(pqbatch_add_unbuilt name reason)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" "SOURCES;DEFINES")
  if(NOT TARGET pqbatch-runner)  # the gate builds a scheme alone, and wants only what it can time
    return()
  endif()
  set(target ${name}-unbuilt)
  set(folder ${PROJECT_BINARY_DIR}/unbuilt)
  pqbatch_add_module(${target} ${ARG_SOURCES})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}
                                               ${PROJECT_SOURCE_DIR}/harness/include)
  target_compile_definitions(${target} PRIVATE ${ARG_DEFINES} PQBATCH_UNBUILT
                                               "PQBATCH_COMPILER=\"none\"" "PQBATCH_FLAGS=\"\"")
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
  if(TARGET ${name})
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
    return()
  endif()
  file(WRITE ${folder}/${target}.txt "${reason}\n")
  install(TARGETS ${target} LIBRARY DESTINATION ${PQBATCH_NATIVE_DIR}/unbuilt)
  install(FILES ${folder}/${target}.txt DESTINATION ${PQBATCH_NATIVE_DIR}/unbuilt)
endfunction()

# Sets OUT to the advice for adding a part, which the step PREPARE makes possible.
function(pqbatch_how_to_add out prepare)
  if(CMAKE_CROSSCOMPILING)
    set(advice "on an ${CMAKE_SYSTEM_PROCESSOR} machine, ${prepare}, then run `./run_bench.sh`")
  elseif(SKBUILD)
    set(advice "in pqbatch's source, ${prepare}, then run `pip install --force-reinstall .`")
  else()
    set(advice "${prepare}, and the next `./run_bench.sh` builds it")
  endif()
  set(${out} "${advice}" PARENT_SCOPE)
endfunction()
