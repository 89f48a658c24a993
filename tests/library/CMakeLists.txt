# A user's project, with no C++ in it. test_library.py builds a copy outside the checkout.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C)

find_package(pqbatch 0.1 REQUIRED)

foreach(library saber_static saber_gost)
  add_executable(${library} transcript.c)
  target_link_libraries(${library} PRIVATE pqbatch::${library})
endforeach()

add_executable(both both.c)
add_executable(both_static both.c)
foreach(library saber saber_gost mlkem mldsa slhdsa x25519)
  target_link_libraries(both PRIVATE pqbatch::${library})
  target_link_libraries(both_static PRIVATE pqbatch::${library}_static)
endforeach()
