pqbatch_add_native_test(slhdsa-test SOURCES lanes_test.cpp)

# It signs with the 256s sets, which takes many minutes under an emulator.
if(CMAKE_CROSSCOMPILING)
  message(STATUS "skipped: slhdsa-memory-test is too slow to emulate")
  return()
endif()
pqbatch_add_native_test(slhdsa-memory-test SOURCES memory_test.cpp LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(slhdsa-memory-test PRIVATE ${PROJECT_SOURCE_DIR}/harness/include)
target_compile_definitions(slhdsa-memory-test
                           PRIVATE "PLUGIN_FOLDER=\"$<TARGET_FILE_DIR:slhdsa-portable>\"")
