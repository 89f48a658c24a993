foreach(family kSha2 kShake)
  foreach(n 16 24 32)
    list(APPEND variants PQBATCH_FAMILY=${family},PQBATCH_N=${n})
  endforeach()
endforeach()

pqbatch_add_cuda_plugin(slhdsa HOST job.cpp plan.cpp plugin.cpp KERNELS kernels.cu
                        VARIANTS ${variants})
