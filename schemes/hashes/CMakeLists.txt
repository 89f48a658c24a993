include(${PROJECT_SOURCE_DIR}/schemes/common/HashLanes.cmake)

pqbatch_add_hash_lane_plugins(hashes)
pqbatch_add_primitives(hashes)
add_subdirectory(cuda)
