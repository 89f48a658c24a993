# A user's project, with no C++ in it. test_library.py builds a copy outside the checkout.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C)

find_package(pqbatch 0.1 REQUIRED)

foreach(library saber_static saber_gost)
  add_executable(${library} transcript.c)
  target_link_libraries(${library} PRIVATE pqbatch::${library})
endforeach()

add_executable(both both.c)
target_link_libraries(both PRIVATE pqbatch::saber pqbatch::saber_gost pqbatch::mlkem)
add_executable(both_static both.c)
target_link_libraries(both_static PRIVATE pqbatch::saber_static pqbatch::saber_gost_static
                                          pqbatch::mlkem_static)
