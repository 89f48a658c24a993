find_package(Threads REQUIRED)

pqbatch_add_primitives(sidh fp2inv.toml fp.toml)

# The macros of one back end, in the variable OUT. SINGLE is the back end for one item, and
# SCHEME_NAME, if given, names its SIDH, SIKE and signature.
function(sidh_defines out name)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "HEADER;LANES;SINGLE;TRAITS;SCHEME_NAME" "")
  set(defines "SIDH_NAME=\"${name}\"" "SIDH_BACKEND=\"${ARG_HEADER}\"" SIDH_LANES=${ARG_LANES}
              "SIDH_SINGLE=\"${ARG_SINGLE}\"" SIDH_FLAGS=${ARG_TRAITS})
  if(ARG_SCHEME_NAME)
    list(APPEND defines "SIDH_SCHEME_NAME=\"${ARG_SCHEME_NAME}\"" SIDH_FIELD_KNOBS=1)
  else()
    list(APPEND defines SIDH_FIELD_KNOBS=0)
  endif()
  set(${out} ${defines} PARENT_SCOPE)
endfunction()

# The back end backends/SET.h, where this architecture has that instruction set.
function(sidh_add_backend set)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" DEFINES)
  sidh_defines(defines ${set} HEADER schemes/sidh/backends/${set}.h
               TRAITS PQBATCH_CLAIMS_CONSTANT_TIME ${ARG_UNPARSED_ARGUMENTS})
  pqbatch_add_plugins(sidh SETS ${set} ENTRY plugin.cpp KERNELS field_jobs.cpp isogeny_jobs.cpp
                      DEFINES ${defines} ${ARG_DEFINES} LIBRARIES Threads::Threads)
endfunction()

sidh_add_backend(portable LANES 1 SINGLE portable SCHEME_NAME portable DEFINES SIDH_EVERY_PRIME)
sidh_add_backend(mulx LANES 1 SINGLE mulx SCHEME_NAME mulx)
sidh_add_backend(ifma LANES 8 SINGLE mulx SCHEME_NAME ifma-x8)

include(${PROJECT_SOURCE_DIR}/cmake/Gmp.cmake)
sidh_defines(defines gmp HEADER schemes/sidh/backends/gmp.h LANES 1 SINGLE gmp TRAITS 0)
list(APPEND defines SIDH_EVERY_PRIME)
if(NOT why_no_gmp)
  pqbatch_add_plugins(sidh SETS portable NAME gmp ENTRY plugin.cpp KERNELS field_jobs.cpp
                      DEFINES ${defines} LIBRARIES ${GMP_LIBRARY})
  target_include_directories(sidh-gmp-kernels SYSTEM PRIVATE ${GMPXX_INCLUDE})
endif()
pqbatch_add_unbuilt(sidh-gmp "${why_no_gmp}" SOURCES plugin.cpp
                    DEFINES ${defines} PQBATCH_ISA_FEATURES="")
