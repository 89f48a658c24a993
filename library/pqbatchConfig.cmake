# Gives pqbatch::mlkem, ::x25519, ::mldsa, ::slhdsa, ::saber and ::saber_gost, and each with the
# suffix _static.
include(${CMAKE_CURRENT_LIST_DIR}/pqbatchTargets.cmake)
