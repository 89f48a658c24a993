// The kernels that each level launches on a chunk, in order. They meet only in scratch memory, so
// the end of one is the only barrier that the next needs. Compiled once for each family and n.
#include "schemes/slhdsa/cuda/suite_sha2.h"
#include "schemes/slhdsa/cuda/suite_shake.h"
#include "schemes/slhdsa/cuda/trees.h"
#include "schemes/slhdsa/cuda/verify.h"

namespace pqbatch::slhdsa::cuda {
namespace {

template <class S, void (*Function)(const Batch<S>&, unsigned)>
struct Call {
  Batch<S> batch;

  PQBATCH_DEVICE void operator()(unsigned task) const { Function(batch, task); }
};

template <class S>
struct BuildSubtrees {
  Batch<S> batch;
  Pass<S> pass;

  PQBATCH_DEVICE void operator()(unsigned task) const { build_subtree(batch, pass, task); }
};

template <class S>
PQBATCH_INLINE NodeOf<S>* roots_of(const Batch<S>& batch, Forest forest) {
  return forest == Forest::kFors ? batch.fors_roots : batch.xmss_roots;
}

template <class S>
PQBATCH_DEVICE void build_trees(const Batch<S>& batch, Forest forest, unsigned item) {
  const Pass<S> pass{forest,  Source::kSecrets,       0, height_of(batch.plan, forest),
                     nullptr, roots_of(batch, forest)};
  const unsigned trees = trees_in(batch.plan, forest);
  for (unsigned tree = 0; tree < trees; ++tree) {
    build_subtree(batch, pass, item * trees + tree);
  }
}

// Level 0: one thread does an item's tasks in turn.
template <class S>
PQBATCH_DEVICE void whole_operation(const Batch<S>& batch, unsigned item) {
  const Params& params = batch.plan.params;
  prepare(batch, item);
  if (batch.plan.operation == Operation::kVerify) {
    for (unsigned tree = 0; tree < params.k; ++tree) {
      recover_fors_root(batch, item * params.k + tree);
    }
    climb_layers(batch, item);
    return;
  }
  build_trees(batch, Forest::kXmss, item);
  if (batch.plan.operation == Operation::kSign) {
    build_trees(batch, Forest::kFors, item);
    compress_fors_roots(batch, item);
    for (unsigned layer = 0; layer < params.d; ++layer) {
      sign_layer(batch, item * params.d + layer);
    }
  }
}

// Nodes for each item in the scratch arrays of Batch, which follow the contexts in this order.
struct ScratchNodes {
  std::size_t fors_roots = 0;
  std::size_t xmss_roots = 0;
  std::size_t widest = 0;  // nodes[0]; nodes[1] has half as many
  std::size_t chain_ends = 0;
  std::size_t trails = 0;

  explicit ScratchNodes(const Plan& plan) {
    const Params& params = plan.params;
    const bool sign = plan.operation == Operation::kSign;
    fors_roots = plan.operation == Operation::kKeygen ? 0 : params.k;
    xmss_roots = plan.xmss_trees();
    const std::size_t leaves = xmss_roots << params.hp;
    if (plan.level >= Level::kNode) {
      widest = std::max(leaves, sign ? fors_roots << (params.a - plan.fors_height) : 0);
    }
    if (plan.level >= Level::kChain) {
      chain_ends = leaves * wots_len(params.n);
      trails = sign ? params.d * kW * wots_len(params.n) : 0;
    }
  }

  std::size_t total() const {
    return fors_roots + xmss_roots + widest + widest / 2 + chain_ends + trails;
  }
};

template <class S>
class Launcher {
 public:
  static std::size_t scratch_bytes(const Plan& plan) {
    return sizeof(Context<S>) + ScratchNodes(plan).total() * sizeof(Node);
  }

  static void launch(const Plan& plan, const gpu::Chunk& chunk) { Launcher(plan, chunk).run(); }

 private:
  using Node = NodeOf<S>;

  Launcher(const Plan& plan, const gpu::Chunk& chunk)
      : plan_(plan), count_(chunk.count), stream_(chunk.stream) {
    batch_.plan = plan;
    batch_.input = chunk.input;
    batch_.signatures =
        plan.operation == Operation::kSign ? chunk.output : chunk.input + count_ * sizeof(Request);
    batch_.roots = chunk.output;
    batch_.contexts = reinterpret_cast<Context<S>*>(chunk.scratch);
    Node* next = reinterpret_cast<Node*>(batch_.contexts + count_);
    const auto take = [&](std::size_t nodes) { return std::exchange(next, next + count_ * nodes); };
    const ScratchNodes sizes(plan);
    batch_.fors_roots = take(sizes.fors_roots);
    batch_.xmss_roots = take(sizes.xmss_roots);
    batch_.nodes[0] = take(sizes.widest);
    batch_.nodes[1] = take(sizes.widest / 2);
    batch_.chain_ends = take(sizes.chain_ends);
    batch_.trails = take(sizes.trails);
  }

  void run() const {
    if (plan_.level == Level::kOperation) {
      each<whole_operation<S>>(1);
      return;
    }
    each<prepare<S>>(1);
    if (plan_.operation == Operation::kKeygen) {
      build_xmss_trees();
    } else if (plan_.operation == Operation::kSign) {
      sign();
    } else {
      verify();
    }
  }

  void sign() const {
    build_forest(Forest::kFors, Source::kSecrets, plan_.fors_height);
    each<compress_fors_roots<S>>(1);
    build_xmss_trees();
    if (plan_.level >= Level::kChain) {
      each<pick_wots_value<S>>(plan_.params.d * kLen<S>);
    } else {
      each<sign_layer<S>>(plan_.params.d);
    }
  }

  void verify() const {
    each<recover_fors_root<S>>(plan_.params.k);
    if (plan_.level == Level::kChain) {
      gpu::launch(climb_layers_in_groups<S>, main_shape(plan_, count_), stream_, batch_,
                  static_cast<unsigned>(count_));
    } else {
      each<climb_layers<S>>(1);
    }
  }

  void build_xmss_trees() const {
    if (plan_.level < Level::kChain) {
      build_forest(Forest::kXmss, Source::kSecrets,
                   plan_.level == Level::kTree ? plan_.params.hp : 0);
      return;
    }
    if (plan_.level == Level::kChain) {
      walk_chains<gpu::ThreadCore>();
    } else {
      walk_chains<gpu::WarpCore>();
    }
    build_forest(Forest::kXmss, Source::kChainEnds, 0);
  }

  template <class Core>
  void walk_chains() const {
    gpu::for_each<Core::kWidth>(plan_.shape, stream_, nodes_at(Forest::kXmss, 0) * kLen<S>,
                                WalkChains<S, Core>{batch_});
  }

  // A thread for each node at `first_height`, then as many passes as the merge needs.
  void build_forest(Forest forest, Source source, unsigned first_height) const {
    const unsigned height = height_of(plan_, forest);
    const unsigned step = plan_.merge == Merge::kShared    ? kMergeHeights
                          : plan_.merge == Merge::kHalving ? 1
                                                           : height;
    Pass<S> pass{forest, source, 0, first_height, batch_.chain_ends, nullptr};
    for (unsigned turn = 0; pass.from < height; ++turn) {
      pass.out = pass.to == height ? roots_of(batch_, forest) : batch_.nodes[turn % 2];
      if (pass.source == Source::kNodes && plan_.merge == Merge::kShared) {
        const std::size_t parents = nodes_at(forest, pass.from + 1);
        gpu::launch(merge_in_shared_memory<S>, gpu::Shape{0, kMergeThreads}.fit(parents), stream_,
                    batch_, pass, static_cast<unsigned>(parents));
      } else {
        gpu::for_each(plan_.shape, stream_, nodes_at(forest, pass.to),
                      BuildSubtrees<S>{batch_, pass});
      }
      pass = {forest, Source::kNodes, pass.to, std::min(pass.to + step, height), pass.out, nullptr};
    }
  }

  std::size_t nodes_at(Forest forest, unsigned z) const {
    return count_ * trees_in(plan_, forest) << (height_of(plan_, forest) - z);
  }

  template <void (*Function)(const Batch<S>&, unsigned)>
  void each(std::size_t tasks_per_item) const {
    gpu::for_each(plan_.shape, stream_, count_ * tasks_per_item, Call<S, Function>{batch_});
  }

  const Plan& plan_;
  std::size_t count_;
  cudaStream_t stream_;
  Batch<S> batch_{};
};

}  // namespace

template <Family F, std::size_t N>
Kernels kernels() {
  using L = Launcher<std::conditional_t<F == Family::kSha2, Sha2Suite<N>, ShakeSuite<N>>>;
  return {L::scratch_bytes, L::launch};
}

template Kernels kernels<Family::PQBATCH_FAMILY, PQBATCH_N>();

}  // namespace pqbatch::slhdsa::cuda
