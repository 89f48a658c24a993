// Each starts `iterate` on a chunk of states, with a thread for each.
#pragma once

#include "batching/gpu/pipeline.h"
#include "batching/gpu/shape.h"
#include "schemes/hashes/iterations.h"

namespace pqbatch::hashes::cuda {

void launch_sha256(gpu::Shape request, const gpu::Chunk& chunk);
void launch_sha512(gpu::Shape request, const gpu::Chunk& chunk);
void launch_keccak(gpu::Shape request, const gpu::Chunk& chunk);

}  // namespace pqbatch::hashes::cuda
