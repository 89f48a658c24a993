# A plug-in for the Python tests, which find it in build/sidh-emulated.
set(scheme ${PROJECT_SOURCE_DIR}/schemes/sidh)
sidh_defines(defines emulated HEADER tests/sidh/emulated_ifma.h LANES 8 SINGLE portable
             SCHEME_NAME emulated TRAITS PQBATCH_EMULATED)
pqbatch_add_module(sidh-emulated ${scheme}/plugin.cpp ${scheme}/field_jobs.cpp
                   ${scheme}/isogeny_jobs.cpp)
target_include_directories(sidh-emulated PRIVATE ${PROJECT_SOURCE_DIR}
                                                 ${PROJECT_SOURCE_DIR}/harness/include)
target_compile_definitions(sidh-emulated PRIVATE ${defines} PQBATCH_ISA_FEATURES=""
                                                 "PQBATCH_FLAGS=\"-O1\""
                                                 "PQBATCH_COMPILER=\"${CMAKE_CXX_COMPILER_ID}\"")
target_compile_options(sidh-emulated PRIVATE -O1 -Wno-psabi)
find_package(Threads REQUIRED)
target_link_libraries(sidh-emulated PRIVATE Threads::Threads)
# clang-tidy sees these sources in the real back ends.
set_target_properties(sidh-emulated PROPERTIES EXPORT_COMPILE_COMMANDS OFF
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/sidh-emulated)
