# The two drivers. builds.py gives them and the plug-ins their sanitizers, through CMAKE_CXX_FLAGS;
# in the ordinary build they are there for clang-tidy alone.
if(NOT GMPXX_INCLUDE OR NOT GMP_LIBRARY OR CMAKE_CROSSCOMPILING)
  return()
endif()
find_package(Threads REQUIRED)

foreach(driver sweep fuzzer)
  add_executable(${driver} ${driver}.cpp)
  target_include_directories(${driver} PRIVATE ${PROJECT_SOURCE_DIR}
                                               ${PROJECT_SOURCE_DIR}/harness/include)
  target_include_directories(${driver} SYSTEM PRIVATE ${GMPXX_INCLUDE})
  target_compile_options(${driver} PRIVATE -fno-sanitize=all) # they only link the runtimes
  target_link_libraries(${driver} PRIVATE ${GMP_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
