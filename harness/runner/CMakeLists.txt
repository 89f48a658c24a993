include(${PROJECT_SOURCE_DIR}/cmake/GoogleBenchmark.cmake)
find_package(Threads REQUIRED)

add_executable(
  pqbatch-runner
  channel.cpp clocks.cpp cpu.cpp divisions.cpp execute.cpp follow.cpp heap.cpp
  instruction_counter.cpp interruptions.cpp main.cpp plugins.cpp probes.cpp round.cpp threads.cpp
  timed_case.cpp workload.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  target_sources(pqbatch-runner PRIVATE a64_rewriter.cpp block_counter.cpp)
  set_source_files_properties(a64_rewriter.cpp block_counter.cpp
                              PROPERTIES COMPILE_OPTIONS "-mgeneral-regs-only;-fno-builtin")
endif()
target_include_directories(pqbatch-runner PRIVATE ../include)
target_link_options(pqbatch-runner PRIVATE LINKER:--export-dynamic-symbol=pqbatch_declassify)
target_compile_definitions(pqbatch-runner
                           PRIVATE "PQBATCH_BENCHMARK_VERSION=\"${benchmark_VERSION}\"")
target_link_libraries(pqbatch-runner PRIVATE benchmark::benchmark Threads::Threads rt
                                             ${CMAKE_DL_LIBS})
set_target_properties(pqbatch-runner PROPERTIES INSTALL_RPATH "$ORIGIN"
                                                INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS pqbatch-runner RUNTIME DESTINATION ${PQBATCH_NATIVE_DIR})
install(DIRECTORY ../include DESTINATION ${PQBATCH_NATIVE_DIR})
install(FILES ${PROJECT_SOURCE_DIR}/cmake/plugin.map DESTINATION ${PQBATCH_NATIVE_DIR})

if(NOT PQBATCH_TARGET)
  foreach(counter qemu-counter qemu-counter-7)
    add_library(${counter} MODULE qemu_counter.cpp)
    target_link_libraries(${counter} PRIVATE ${CMAKE_DL_LIBS})
    set_target_properties(${counter} PROPERTIES PREFIX "")
    install(TARGETS ${counter} LIBRARY DESTINATION ${PQBATCH_NATIVE_DIR})
  endforeach()
  target_compile_definitions(qemu-counter-7 PRIVATE PQBATCH_QEMU_INTERFACE_7)

  # MemorySanitizer's runtime must be part of the program, so the runner is linked again on demand.
  add_library(pqbatch-runner-objects STATIC $<TARGET_OBJECTS:pqbatch-runner>)
  add_dependencies(pqbatch-runner-objects pqbatch-runner)
  set_target_properties(pqbatch-runner-objects PROPERTIES LINKER_LANGUAGE CXX)
  install(TARGETS pqbatch-runner-objects ARCHIVE DESTINATION ${PQBATCH_NATIVE_DIR})
endif()

# A shared Google Benchmark travels with the runner, so a wheel works where it is not installed.
get_target_property(benchmark_type benchmark::benchmark TYPE)
if(benchmark_type STREQUAL "SHARED_LIBRARY")
  install(CODE "
    file(REAL_PATH \"$<TARGET_FILE:benchmark::benchmark>\" library)
    file(INSTALL \"\${library}\" DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${PQBATCH_NATIVE_DIR}\"
         RENAME \"$<TARGET_SONAME_FILE_NAME:benchmark::benchmark>\")")
elseif(NOT PQBATCH_TARGET)
  install(FILES $<TARGET_FILE:benchmark::benchmark> DESTINATION ${PQBATCH_NATIVE_DIR})
endif()
