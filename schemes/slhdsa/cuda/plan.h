// What the host code (job.cpp) and the kernels (kernels.cu) agree on.
#pragma once

#include <optional>

#include "batching/gpu/pipeline.h"
#include "batching/gpu/shape.h"
#include "schemes/slhdsa/params.h"

namespace pqbatch::slhdsa::cuda {

enum class Operation { kKeygen, kSign, kVerify };

// What one thread takes in the widest kernel. ../README.md numbers these 0 to 4.
enum class Level { kOperation, kTree, kNode, kChain, kPartOfHash };

// How the leaves of a tree become its root, above level 1.
enum class Merge { kShared, kHalving, kSingle };

struct Plan {
  Params params;
  Operation operation;
  Level level;
  Merge merge;
  gpu::Shape shape;      // as requested
  unsigned fors_height;  // of the part of a FORS tree that one thread builds from nothing
  unsigned group;        // signatures that one block verifies together

  // XMSS trees that are built for each item.
  PQBATCH_INLINE unsigned xmss_trees() const {
    return operation == Operation::kKeygen ? 1 : operation == Operation::kSign ? params.d : 0;
  }
};

// The most signatures whose chains fit in a block's 48 kB of shared memory.
PQBATCH_INLINE constexpr unsigned most_in_group(std::size_t n) { return n < 32 ? 32 : 16; }

// A chunk's input is a Request for each item, then for verify the signatures, then the messages.
// Its output is the signatures for sign; else for each item the root of the top tree, as bytes.
struct Request {
  std::uint8_t key[4 * 32];  // laid out as a secret key, with zeros for the parts not given
  std::uint8_t opt_rand[32];
  std::size_t message_at;  // M', from the start of the input
  std::size_t message_bytes;
};

// The kernels of one hash family and n.
struct Kernels {
  std::size_t (*scratch_bytes)(const Plan& plan);  // for each item
  void (*launch)(const Plan& plan, const gpu::Chunk& chunk);
};

template <Family F, std::size_t N>
Kernels kernels();

// Makes the choices that the knobs leave open. With no `level`, takes the design meant to be
// fastest for batches of `max_items`.
Plan make_plan(const Params& params, Operation operation, std::optional<Level> level, Merge merge,
               gpu::Shape shape, std::size_t max_items);

// Items in a chunk, memory permitting.
std::size_t wanted_items(const Plan& plan);

// The launch shape of the kernel that does most of the work on `items`.
gpu::Shape main_shape(const Plan& plan, std::size_t items);

std::string describe(const Plan& plan, std::size_t items);

}  // namespace pqbatch::slhdsa::cuda
