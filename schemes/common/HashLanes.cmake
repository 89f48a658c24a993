include(${PROJECT_SOURCE_DIR}/batching/InstructionSets.cmake)

# pqbatch_add_hash_lane_plugins(SCHEME)
#
# For a scheme that is nothing but hashes in lanes: builds the calling folder's plugin.cpp and
# kernels.cpp as SCHEME-portable, SCHEME-shani and so on. hash_lanes.h tells them which one they are.
function(pqbatch_add_hash_lane_plugins scheme)
  pqbatch_add_hash_lane_plugin(${scheme} portable TAG Portable HEADER vector.h LANES 1)
  if(PQBATCH_X86_64)
    pqbatch_add_hash_lane_plugin(${scheme} shani TAG ShaNi HEADER shani.h LANES 4 SHA256_ONLY)
    pqbatch_add_hash_lane_plugin(${scheme} avx2 TAG Avx2 HEADER avx2.h LANES 8)
    pqbatch_add_hash_lane_plugin(${scheme} avx512 TAG Avx512 HEADER avx512.h LANES 16)
  endif()
endfunction()

# TAG is defined in batching/HEADER. LANES counts 32-bit words.
function(pqbatch_add_hash_lane_plugin scheme name)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "SHA256_ONLY" "TAG;HEADER;LANES" "")
  string(TOUPPER ${name} upper)
  set(features nullptr)
  if(PQBATCH_${upper}_FEATURES)
    set(features "\"${PQBATCH_${upper}_FEATURES}\"")
  endif()
  pqbatch_add_plugin(
    ${scheme}-${name}
    ENTRY plugin.cpp
    KERNELS kernels.cpp
    FLAGS ${PQBATCH_${upper}_FLAGS}
    DEFINES PQBATCH_ISA_NAME="${name}" PQBATCH_ISA_FEATURES=${features}
            PQBATCH_ISA_TAG=${ARG_TAG} PQBATCH_ISA_HEADER="batching/${ARG_HEADER}"
            PQBATCH_ISA_LANES=${ARG_LANES} PQBATCH_ISA_SHA256_ONLY=$<BOOL:${ARG_SHA256_ONLY}>)
endfunction()
