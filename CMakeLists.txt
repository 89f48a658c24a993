cmake_minimum_required(VERSION 3.24)
project(pqbatch LANGUAGES C CXX)

option(PQBATCH_TESTS "Build the C++ tests (needs GoogleTest)" OFF)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "pqbatch runs on Linux only")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra)

# Everything native is installed inside the Python package, in a wheel and in a checkout alike.
set(PQBATCH_NATIVE_DIR pqbatch/native)

include(cmake/Plugin.cmake)

file(GLOB scheme_lists CONFIGURE_DEPENDS schemes/*/CMakeLists.txt)
foreach(scheme_list IN LISTS scheme_lists)
  cmake_path(GET scheme_list PARENT_PATH scheme)
  add_subdirectory(${scheme})
endforeach()

if(PQBATCH_TESTS)
  find_package(GTest)
  if(GTest_FOUND)
    include(cmake/NativeTest.cmake)
    enable_testing()
    add_custom_target(native-tests)
    file(GLOB test_lists CONFIGURE_DEPENDS tests/native/*/CMakeLists.txt)
    foreach(test_list IN LISTS test_lists)
      cmake_path(GET test_list PARENT_PATH test)
      add_subdirectory(${test} EXCLUDE_FROM_ALL)
    endforeach()
  endif()
endif()
