// Moves the items of a call into chunks as plan.h lays them out, and their results back.
#pragma once

#include "schemes/common/signature_plugin.h"
#include "schemes/slhdsa/cuda/plan.h"

namespace pqbatch::slhdsa::cuda {

// An item that is refused for its lengths keeps its place in the chunk, with zeros for inputs.
class Job : public gpu::Job {
 public:
  Job(const Plan& plan, Kernels kernels, const pqbatch_call& call, plugin::Inputs inputs,
      bool hedged)
      : plan_(plan), kernels_(kernels), call_(call), inputs_(inputs), hedged_(hedged) {}

  static gpu::Footprint footprint(const Plan& plan, Kernels kernels);

  std::size_t extra_bytes(std::size_t item) const override;
  void pack(gpu::Range items, std::uint8_t* input) override;
  void launch(const gpu::Chunk& chunk) override { kernels_.launch(plan_, chunk); }
  void unpack(gpu::Range items, const std::uint8_t* output) override;

 private:
  int status_from_lengths(std::size_t item) const;
  void fill_key(std::size_t item, Request& request) const;

  // Calls absorb(data, size) on each piece of the item's M', if it has one.
  template <class Absorb>
  void feed_message(std::size_t item, Absorb absorb) const;

  const Plan& plan_;
  Kernels kernels_;
  const pqbatch_call& call_;
  plugin::Inputs inputs_;
  bool hedged_;
};

}  // namespace pqbatch::slhdsa::cuda
