#include "batching/gpu/pipeline.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pqbatch::gpu {
namespace {

// One chunk with the host, one in the kernels, and one waiting so that the card never idles.
constexpr std::size_t kSlots = 3;
constexpr std::size_t kMostPinnedBytes = std::size_t{2} << 30U;  // in a slot
constexpr std::size_t kMostExtraBytes = std::size_t{64} << 20U;
// For each item, from the start: pinning a large buffer anew takes longer than most calls.
constexpr std::size_t kUsualExtraBytes = 256;

// The length of the union: chunks overlap, so a sum would count some time twice.
double covered_ms(std::vector<std::pair<float, float>>& intervals) {
  std::sort(intervals.begin(), intervals.end());
  double total = 0;
  float reached = std::numeric_limits<float>::lowest();
  for (const auto& [from, to] : intervals) {
    total += std::max(to, reached) - std::max(from, reached);
    reached = std::max(to, reached);
  }
  return total;
}

}  // namespace

std::size_t items_to_fill_card(std::size_t threads_per_item) {
  constexpr std::size_t kThreadsPerMultiprocessor = 8 * 2048;  // at least 8 waves
  return (card().multiprocessors * kThreadsPerMultiprocessor - 1) / threads_per_item + 1;
}

Pipeline::Pipeline(Footprint footprint, std::size_t max_items, std::size_t wanted_items)
    : footprint_(footprint) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  // Half is left for extra bytes, the kernels' stacks and other users of the card.
  const std::size_t slot_bytes = free / 2 / kSlots;
  const std::size_t copied = footprint.input + footprint.output;
  const std::size_t fitting =
      std::min(slot_bytes / (copied + footprint.scratch), kMostPinnedBytes / copied);
  chunk_items_ = std::max<std::size_t>(1, std::min({max_items, wanted_items, fitting}));
  most_extra_bytes_ = std::min(kMostExtraBytes, slot_bytes / 4);

  const std::size_t input_bytes =
      chunk_items_ * footprint.input + std::min(chunk_items_ * kUsualExtraBytes, most_extra_bytes_);
  const std::size_t chunks = (max_items + chunk_items_ - 1) / chunk_items_;
  while (slots_.size() < (fitting == 0 ? 1 : std::min(chunks, kSlots))) {
    Slot& slot = slots_.emplace_back();
    slot.host_input.reserve(input_bytes);
    slot.host_output.reserve(chunk_items_ * footprint.output);
    slot.input.reserve(input_bytes);
    slot.output.reserve(chunk_items_ * footprint.output);
    slot.scratch.reserve(chunk_items_ * footprint.scratch);
  }
}

std::string Pipeline::description() const {
  return "chunks of " + std::to_string(chunk_items_) + ", " + std::to_string(slots_.size()) +
         " at a time";
}

std::uint64_t Pipeline::run(Job& job, std::size_t count) {
  check(cudaEventRecord(origin_.get(), slots_[0].stream.get()), "cudaEventRecord");
  std::vector<Interval> retired;
  std::size_t submitted = 0;
  Range remaining{0, count};
  while (remaining.count > 0 || retired.size() < submitted) {
    if (remaining.count > 0 && submitted - retired.size() < slots_.size()) {
      remaining = submit(job, slots_[submitted++ % slots_.size()], remaining);
    } else {
      retired.push_back(retire(job, slots_[retired.size() % slots_.size()]));
    }
  }
  return std::llround(1e6 * covered_ms(retired));
}

// Starts a chunk of the first items, and returns the others.
Range Pipeline::submit(Job& job, Slot& slot, Range remaining) const {
  std::size_t count = 1;
  std::size_t extra = job.extra_bytes(remaining.first);
  for (; count < std::min(chunk_items_, remaining.count); ++count) {
    const std::size_t more = job.extra_bytes(remaining.first + count);
    if (extra + more > most_extra_bytes_) {
      break;
    }
    extra += more;
  }
  const std::size_t input_bytes = count * footprint_.input + extra;
  slot.host_input.reserve(input_bytes);
  slot.input.reserve(input_bytes);
  slot.items = {remaining.first, count};
  job.pack(slot.items, slot.host_input.data());

  cudaStream_t stream = slot.stream.get();
  check(cudaMemcpyAsync(slot.input.data(), slot.host_input.data(), input_bytes,
                        cudaMemcpyHostToDevice, stream),
        "cudaMemcpyAsync to the card");
  check(cudaEventRecord(slot.started.get(), stream), "cudaEventRecord");
  job.launch({static_cast<unsigned>(count), slot.input.data(), slot.output.data(),
              slot.scratch.data(), stream});
  check(cudaEventRecord(slot.finished.get(), stream), "cudaEventRecord");
  check(cudaMemcpyAsync(slot.host_output.data(), slot.output.data(), count * footprint_.output,
                        cudaMemcpyDeviceToHost, stream),
        "cudaMemcpyAsync from the card");
  return {remaining.first + count, remaining.count - count};
}

Pipeline::Interval Pipeline::retire(Job& job, const Slot& slot) const {
  check(cudaStreamSynchronize(slot.stream.get()), "cudaStreamSynchronize");
  job.unpack(slot.items, slot.host_output.data());
  Interval kernels;
  check(cudaEventElapsedTime(&kernels.first, origin_.get(), slot.started.get()),
        "cudaEventElapsedTime");
  check(cudaEventElapsedTime(&kernels.second, origin_.get(), slot.finished.get()),
        "cudaEventElapsedTime");
  return kernels;
}

}  // namespace pqbatch::gpu
