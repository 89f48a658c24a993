include(${PROJECT_SOURCE_DIR}/batching/isa/InstructionSets.cmake)

# pqbatch_add_hash_lane_plugins(SCHEME)
#
# For a scheme that is nothing but hashes in lanes: builds the calling folder's plugin.cpp and
# kernels.cpp as SCHEME-portable, SCHEME-shani and so on. hash_lanes.h tells them which one they are.
function(pqbatch_add_hash_lane_plugins scheme)
  pqbatch_add_hash_lane_plugin(${scheme} portable TAG Portable HEADER base/vector.h LANES 1)
  if(PQBATCH_X86_64)
    pqbatch_add_hash_lane_plugin(${scheme} shani TAG ShaNi HEADER sha2/shani.h LANES 4 SHA256_ONLY)
    pqbatch_add_hash_lane_plugin(${scheme} avx2 TAG Avx2 HEADER isa/avx2.h LANES 8)
    pqbatch_add_hash_lane_plugin(${scheme} avx512 TAG Avx512 HEADER isa/avx512.h LANES 16)
  elseif(PQBATCH_AARCH64)
    # Two Keccak states in vectors, and two more in the general registers.
    pqbatch_add_hash_lane_plugin(${scheme} neon TAG Neon HEADER sha2/neon.h LANES 4 KECCAK_LANES 4)
    pqbatch_add_hash_lane_plugin(${scheme} neon-sha2 TAG NeonSha2 HEADER sha2/armv8.h LANES 4
                                 SHA256_ONLY)
    pqbatch_add_hash_lane_plugin(${scheme} neon-sha3 TAG NeonSha3 HEADER sha2/armv8.h LANES 4
                                 SET NEON_SHA512)
  endif()
endfunction()

# TAG is defined in batching/HEADER. LANES counts 32-bit words, and KECCAK_LANES is half of that
# unless given. SET names the flags and features of InstructionSets.cmake, where NAME does not.
function(pqbatch_add_hash_lane_plugin scheme name)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "SHA256_ONLY" "TAG;HEADER;LANES;KECCAK_LANES;SET" "")
  if(NOT ARG_KECCAK_LANES)
    math(EXPR ARG_KECCAK_LANES "(${ARG_LANES} + 1) / 2")
  endif()
  string(TOUPPER ${name} upper)
  string(REPLACE - _ upper ${upper})
  if(ARG_SET)
    set(upper ${ARG_SET})
  endif()
  set(features nullptr)
  if(PQBATCH_${upper}_FEATURES)
    set(features "\"${PQBATCH_${upper}_FEATURES}\"")
  endif()
  set(flags ${PQBATCH_${upper}_FLAGS})
  if(name MATCHES "^neon" AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # Scheduled before its registers are allocated, a block function spills.
    list(APPEND flags -fno-schedule-insns)
  endif()
  pqbatch_add_plugin(
    ${scheme}-${name}
    ENTRY plugin.cpp
    KERNELS kernels.cpp
    FLAGS ${flags}
    DEFINES PQBATCH_ISA_NAME="${name}" PQBATCH_ISA_FEATURES=${features}
            PQBATCH_ISA_TAG=${ARG_TAG} PQBATCH_ISA_HEADER="batching/${ARG_HEADER}"
            PQBATCH_ISA_LANES=${ARG_LANES} PQBATCH_ISA_KECCAK_LANES=${ARG_KECCAK_LANES}
            PQBATCH_ISA_SHA256_ONLY=$<BOOL:${ARG_SHA256_ONLY}>)
endfunction()
