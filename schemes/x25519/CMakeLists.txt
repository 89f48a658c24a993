pqbatch_add_primitives(x25519)

# The hybrid calls the kernels of ML-KEM for LATTICE_SET. The C library links the same objects, and
# must not need libstdc++.
function(x25519_add_plugin set lattice_set)
  pqbatch_add_plugins(x25519 SETS ${set} ENTRY plugin.cpp FLAGS -fno-exceptions
                      BORROWS mlkem-${lattice_set} ${ARGN})
endfunction()

x25519_add_plugin(portable portable KERNELS kernels_portable.cpp)
x25519_add_plugin(avx2 avx2 KERNELS kernels_avx2.cpp)
x25519_add_plugin(avx512 avx512 KERNELS kernels_avx512.cpp)
x25519_add_plugin(ifma avx512 KERNELS kernels_ifma.cpp)
foreach(set neon neon-sha3)
  x25519_add_plugin(${set} ${set} KERNELS kernels_portable.cpp DEFINES X25519_BORROWS_PORTABLE)
endforeach()
