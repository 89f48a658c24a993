pqbatch_add_plugins(hashes SETS portable shani avx2 avx512 neon neon-sha2 neon-sha512
                    ENTRY plugin.cpp KERNELS kernels.cpp)
pqbatch_add_primitives(hashes)
install(FILES hashing.toml DESTINATION ${PQBATCH_NATIVE_DIR})
add_subdirectory(cuda)
