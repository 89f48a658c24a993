# The C library links the same objects, and must not need libstdc++.
pqbatch_add_plugins(slhdsa SETS portable shani avx2 avx512 neon neon-sha2 neon-sha512
                    ENTRY plugin.cpp KERNELS kernels.cpp FLAGS -fno-exceptions)
pqbatch_add_primitives(slhdsa)
if(NOT PQBATCH_LIBRARY_ONLY)
  add_subdirectory(cuda)
endif()
