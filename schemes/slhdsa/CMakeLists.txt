include(${PROJECT_SOURCE_DIR}/schemes/common/HashLanes.cmake)

pqbatch_add_hash_lane_plugins(slhdsa)
pqbatch_add_primitives(slhdsa)
add_subdirectory(cuda)
