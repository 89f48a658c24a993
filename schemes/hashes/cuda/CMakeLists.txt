pqbatch_add_cuda_plugin(hashes HOST plugin.cpp KERNELS kernels.cu)
