include(${PROJECT_SOURCE_DIR}/schemes/common/HashLanes.cmake)

pqbatch_add_hash_lane_plugins(hashes)
pqbatch_add_primitives(hashes)
install(FILES hashing.toml DESTINATION ${PQBATCH_NATIVE_DIR})
add_subdirectory(cuda)
