// A chain kernel left with 32 registers, so that it spills: scripts/cuda_sass.py must refuse it.
#include "schemes/slhdsa/cuda/suite_sha2.h"
#include "schemes/slhdsa/cuda/wots.h"

namespace pqbatch::slhdsa::cuda {

__global__ void __launch_bounds__(1024, 2)
    walk(WalkChains<Sha2Suite<16>, gpu::ThreadCore> task, unsigned count) {
  for (unsigned index = threadIdx.x; index < count; index += blockDim.x) {
    task(index);
  }
}

}  // namespace pqbatch::slhdsa::cuda
