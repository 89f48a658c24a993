include(${PROJECT_SOURCE_DIR}/schemes/common/KemPlugins.cmake)

pqbatch_add_primitives(saber)
pqbatch_add_kem_plugins(saber)
