# The one way in which code gets compiled for an instruction set; see batching/README.md.

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(PQBATCH_ARCHITECTURE aarch64)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(PQBATCH_ARCHITECTURE x86_64)
else()
  set(PQBATCH_ARCHITECTURE other)
endif()

# A row of batching/isa/InstructionSets.cmake. Column KEY becomes the variable PQBATCH_SET_KEY.
#
#   FOR           the architecture that has it; by default all
#   TAG, HEADER   its tag, and the file in batching/isa/ that defines the tag
#   FLAGS         for the compiler
#   FEATURES      every CPU feature that FLAGS let the compiler use, as /proc/cpuinfo spells them
#   HASH_LANES    how many hashes of 32-bit words it runs at once
#   KECCAK_LANES  the same for Keccak; by default half as many
#   SHA256_ONLY   it has nothing to offer SHA-512 or Keccak
#   NAME          what its targets and plug-ins are called; by default SET
function(pqbatch_instruction_set set)
  set(single FOR TAG HEADER HASH_LANES KECCAK_LANES NAME)
  cmake_parse_arguments(PARSE_ARGV 1 ARG SHA256_ONLY "${single}" "FLAGS;FEATURES")
  if(DEFINED ARG_UNPARSED_ARGUMENTS OR NOT ARG_TAG OR NOT ARG_HEADER OR NOT ARG_HASH_LANES)
    message(FATAL_ERROR "The instruction set ${set} needs TAG, HEADER and HASH_LANES, and no "
                        "columns but those of cmake/Kernels.cmake")
  endif()
  if(NOT ARG_FOR)
    set(ARG_FOR ${PQBATCH_ARCHITECTURE})
  endif()
  if(NOT ARG_NAME)
    set(ARG_NAME ${set})
  endif()
  if(NOT ARG_KECCAK_LANES)
    math(EXPR ARG_KECCAK_LANES "(${ARG_HASH_LANES} + 1) / 2")
  endif()
  foreach(key ${single} SHA256_ONLY FLAGS FEATURES)
    set(PQBATCH_${set}_${key} "${ARG_${key}}" PARENT_SCOPE)
  endforeach()
endfunction()

include(${PROJECT_SOURCE_DIR}/batching/isa/InstructionSets.cmake)

# pqbatch_add_kernels(OUT PREFIX SETS sets... SOURCES files... [FLAGS flags...] [NAME name])
#
# For each of SETS that this architecture has, the object library PREFIX-NAME-kernels: SOURCES,
# compiled with FLAGS and then the set's own. @SET@ in a file's name stands for the set, with _ for
# -. The library, and whatever links it, sees the macros that batching/isa/target.h reads. NAME is
# the set's unless given. OUT lists the libraries, and the property PQBATCH_ISA_SET of each is its
# set.
function(pqbatch_add_kernels out prefix)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" "SETS;SOURCES;FLAGS;NAME")
  set(made "")
  foreach(set IN LISTS ARG_SETS)
    if(NOT DEFINED PQBATCH_${set}_TAG)
      message(FATAL_ERROR "${set} is not in batching/isa/InstructionSets.cmake")
    elseif(NOT PQBATCH_${set}_FOR STREQUAL PQBATCH_ARCHITECTURE)
      continue()
    endif()
    set(name ${PQBATCH_${set}_NAME})
    if(ARG_NAME)
      set(name ${ARG_NAME})
    endif()
    set(target ${prefix}-${name}-kernels)
    string(REPLACE - _ in_files ${set})
    string(REPLACE @SET@ ${in_files} sources "${ARG_SOURCES}")
    list(JOIN PQBATCH_${set}_FEATURES " " features)

    add_library(${target} OBJECT ${sources})
    target_compile_options(${target} PRIVATE ${ARG_FLAGS} ${PQBATCH_${set}_FLAGS})
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    target_compile_definitions(
      ${target} PUBLIC PQBATCH_ISA_NAME="${name}" "PQBATCH_ISA_FEATURES=\"${features}\""
      PQBATCH_ISA_TAG=${PQBATCH_${set}_TAG}
      PQBATCH_ISA_HEADER="batching/isa/${PQBATCH_${set}_HEADER}"
      PQBATCH_ISA_HASH_LANES=${PQBATCH_${set}_HASH_LANES}
      PQBATCH_ISA_KECCAK_LANES=${PQBATCH_${set}_KECCAK_LANES}
      PQBATCH_ISA_SHA256_ONLY=$<BOOL:${PQBATCH_${set}_SHA256_ONLY}>)
    set_target_properties(${target} PROPERTIES PQBATCH_ISA_SET ${set})
    list(APPEND made ${target})
  endforeach()
  set(${out} ${made} PARENT_SCOPE)
endfunction()
