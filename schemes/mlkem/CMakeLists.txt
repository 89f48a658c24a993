include(${PROJECT_SOURCE_DIR}/schemes/common/KemPlugins.cmake)

pqbatch_add_primitives(mlkem kyber.toml)
pqbatch_add_kem_plugins(mlkem)
