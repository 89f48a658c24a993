#include "schemes/slhdsa/cuda/plan.h"

namespace pqbatch::slhdsa::cuda {
namespace {

// Keygen has one tree. Verify has no nodes to build side by side, and does not share hashes.
Level nearest_level(Operation operation, Level level) {
  if (operation == Operation::kKeygen && level == Level::kTree) {
    return Level::kOperation;
  }
  if (operation == Operation::kVerify && level == Level::kNode) {
    return Level::kTree;
  }
  return operation == Operation::kVerify ? std::min(level, Level::kChain) : level;
}

bool verifies_in_groups(const Plan& plan) {
  return plan.operation == Operation::kVerify && plan.level == Level::kChain;
}

// Tasks for each item in the main kernel, if that is not the one that verifies in groups.
std::size_t main_tasks(const Plan& plan) {
  if (plan.level == Level::kOperation || plan.operation == Operation::kVerify) {
    return 1;
  }
  const std::size_t trees = plan.xmss_trees();
  if (plan.level == Level::kTree) {
    return trees;
  }
  const std::size_t leaves = trees << plan.params.hp;
  return plan.level == Level::kNode ? leaves : leaves * wots_len(plan.params.n);
}

}  // namespace

// A thread for each chain suits every batch size: finding its chain costs a thread a small part
// of one of its 16 hashes, and the chains of all items fill warps together. What a larger batch
// changes is how the narrow parts are grouped.
Plan make_plan(const Params& params, Operation operation, std::optional<Level> level, Merge merge,
               gpu::Shape shape, std::size_t max_items) {
  Plan plan{params, operation, nearest_level(operation, level.value_or(Level::kChain)),
            merge,  shape,     0,
            1};
  if (plan.level <= Level::kTree) {
    plan.fors_height = params.a;
  }
  if (level.has_value()) {
    return plan;
  }
  const std::size_t multiprocessors = gpu::card().multiprocessors;
  if (operation == Operation::kVerify) {
    // Each signature of a group needs a thread for its serial part.
    const std::size_t most = std::min(most_in_group(params.n), shape.fit(1).threads);
    plan.group = std::min((max_items + multiprocessors - 1) / multiprocessors, most);
  } else if (operation == Operation::kSign) {
    // A subtree for each thread keeps warps full and needs no barrier, while there are enough.
    const std::size_t leaves = std::min(max_items, wanted_items(plan)) * params.k << params.a;
    while (plan.fors_height < params.a && leaves >> plan.fors_height >= 2048 * multiprocessors) {
      ++plan.fors_height;
    }
  }
  return plan;
}

std::size_t wanted_items(const Plan& plan) {
  if (verifies_in_groups(plan)) {
    return std::size_t{gpu::card().multiprocessors} * most_in_group(plan.params.n);
  }
  // The leaves of a chunk's larger forest are numbered in 32 bits.
  const Params& params = plan.params;
  const std::size_t leaves =
      plan.operation == Operation::kSign ? params.k << params.a : 1U << params.hp;
  return std::min(gpu::items_to_fill_card(main_tasks(plan)), UINT32_MAX / leaves);
}

gpu::Shape main_shape(const Plan& plan, std::size_t items) {
  if (!verifies_in_groups(plan)) {
    return plan.shape.fit(items * main_tasks(plan),
                          plan.level == Level::kPartOfHash ? gpu::kWarp : 1);
  }
  const unsigned warps = (plan.group * wots_len(plan.params.n) + gpu::kWarp - 1) / gpu::kWarp;
  const unsigned threads = plan.shape.threads != 0
                               ? plan.shape.threads
                               : std::min(warps * gpu::kWarp, gpu::kMostThreads);
  return gpu::Shape{plan.shape.blocks, threads}.fit((items + plan.group - 1) / plan.group, threads);
}

std::string describe(const Plan& plan, std::size_t items) {
  std::string text = "level " + std::to_string(static_cast<int>(plan.level));
  if (verifies_in_groups(plan)) {
    text += ", " + std::to_string(plan.group) + " to a block";
  } else if (plan.operation == Operation::kSign && plan.level >= Level::kNode) {
    text += ", FORS subtrees of height " + std::to_string(plan.fors_height);
  }
  return text + "; " + main_shape(plan, items).description();
}

}  // namespace pqbatch::slhdsa::cuda
