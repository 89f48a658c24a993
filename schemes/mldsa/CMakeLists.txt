pqbatch_add_primitives(mldsa APPEND forgeries.toml)
# The C library links the same objects, and must not need libstdc++.
pqbatch_add_plugins(mldsa SETS portable avx2 avx512 neon neon-sha3
                    ENTRY plugin.cpp KERNELS kernels_@SET@.cpp FLAGS -fno-exceptions)
