# Sets GMPXX_INCLUDE and GMP_LIBRARY if this compiler can use GMP, and else why_no_gmp.
# Also where the compiler itself looks, which for conda's is its environment.
set(folders ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
find_path(GMPXX_INCLUDE gmpxx.h HINTS ${folders})
find_library(GMP_LIBRARY gmp HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
if(GMPXX_INCLUDE AND GMP_LIBRARY)
  # A compiler with a C library of its own, such as conda's, may not take the system's headers.
  try_compile(gmp_is_usable SOURCE_FROM_CONTENT gmp.cpp
              "#include <gmpxx.h>\nint main() { return mpz_class(2) * 3 != 6; }"
              CMAKE_FLAGS -DINCLUDE_DIRECTORIES=${GMPXX_INCLUDE} LINK_LIBRARIES ${GMP_LIBRARY}
              NO_CACHE)
endif()

if(NOT gmp_is_usable)
  unset(GMPXX_INCLUDE CACHE)
  unset(GMP_LIBRARY CACHE)
  # So that installing it is noticed by the next build.
  set(headers ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  list(TRANSFORM headers APPEND /gmpxx.h)
  file(GLOB headers CONFIGURE_DEPENDS ${headers})

  set(install "sudo apt-get install libgmp-dev")
  cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH bin)
  if(EXISTS ${bin}/../conda-meta)
    set(install "conda install -c conda-forge gmp")
  endif()
  pqbatch_how_to_add(advice "run `${install}`")
  if(CMAKE_CROSSCOMPILING)
    set(why_no_gmp "the cross build has no GMP; ${advice}")
  else()
    set(why_no_gmp "GMP is missing; ${advice}")
  endif()
  message(STATUS "skipped the gmp baseline: ${why_no_gmp}")
endif()
