#include "execute.h"

#include <algorithm>
#include <utility>

namespace pqbatch::runner {
namespace {

void make_call(const Instance& instance, pqbatch_call& call) {
  call.device_ns = 0;
  instance.load(call);
  instance.run(call);
  instance.store(call);
}

}  // namespace

LaidOutCall::LaidOutCall(const Channel& channel, Message& request)
    : selection(request), python_(channel) {
  call.struct_size = sizeof call;
  call.count = request.take_size();
  statuses = request.take_array<std::int32_t>();
  const auto seeds = request.take_array<std::uint64_t>();
  streams_ = std::vector<SeededStream>(seeds.begin(), seeds.end());

  while (!request.exhausted()) {
    const std::string bytes = request.take_bytes();
    FencedBuffer image(bytes.size());
    bytes.copy(reinterpret_cast<char*>(image.data()), bytes.size());
    pqbatch_column& column = columns.emplace_back();
    column.data = image.data() + request.take_size();
    column.stride = request.take_size();
    column.capacity = request.take_size();
    memory.push_back({std::move(image), request.take_array<std::size_t>()});
    column.lengths = memory.back().lengths.empty() ? nullptr : memory.back().lengths.data();
  }

  call.inputs = columns.data();
  call.outputs = columns.data() + selection.operation.input_count;
  call.status = statuses.data();
  call.knobs = selection.knobs.data();
  call.random = draw;
  call.random_source = this;
}

void LaidOutCall::draw(void* source, std::size_t item, std::uint8_t* out, std::size_t length) {
  auto& self = *static_cast<LaidOutCall*>(source);
  if (item >= self.call.count) {
    throw std::runtime_error("it drew randomness for an item beyond the batch");
  }
  if (self.streams_.empty()) {
    self.python_.send(Message() << "random" << self.first_item_ + item << length);
    self.python_.receive().take_bytes().copy(reinterpret_cast<char*>(out), length);
  } else {
    self.streams_[self.first_item_ + item].fill(out, length);
  }
}

void LaidOutCall::advance() {
  ++first_item_;
  ++call.status;
  for (pqbatch_column& column : columns) {
    column.data += column.stride;
    column.lengths += column.lengths != nullptr ? 1 : 0;
  }
}

void LaidOutCall::move_into(std::vector<ColumnMemory>& earlier) {
  for (std::size_t i = 0; i < memory.size(); ++i) {
    FencedBuffer& own = memory[i].image;
    FencedBuffer& place = earlier.at(i).image;
    if (place.size() == own.size()) {
      std::copy_n(own.data(), own.size(), place.data());
      columns[i].data = place.data() + (columns[i].data - own.data());
      std::swap(own, place);
    }
  }
}

void LaidOutCall::report(Message& reply) const {
  reply << statuses;
  for (const ColumnMemory& column : memory) {
    reply << std::string(column.image.data(), column.image.data() + column.image.size())
          << column.lengths;
  }
  reply << call.device_ns;
}

void execute(const Channel& channel, Message& request, Message& reply) {
  LaidOutCall laid_out(channel, request);
  const Instance instance(laid_out.selection, laid_out.call.count);
  make_call(instance, laid_out.call);
  laid_out.report(reply);
}

void execute_each(const Channel& channel, Message& request, Message& reply) {
  LaidOutCall laid_out(channel, request);
  const Instance instance(laid_out.selection, 1);
  std::uint64_t device_ns = 0;
  for (std::size_t left = std::exchange(laid_out.call.count, 1); left > 0; --left) {
    make_call(instance, laid_out.call);
    device_ns += laid_out.call.device_ns;
    laid_out.advance();
  }
  laid_out.call.device_ns = device_ns;
  laid_out.report(reply);
}

void Series::execute(Step step, const Channel& channel, Message& request, Message& reply) {
  LaidOutCall laid_out(channel, request);
  if (step == Step::kFirst || !instance_) {
    instance_.reset();
    instance_.emplace(selection_.emplace(laid_out.selection), laid_out.call.count);
  } else if (step == Step::kInPlace) {
    laid_out.move_into(memory_);
  }
  memory_.clear();
  make_call(*instance_, laid_out.call);
  laid_out.report(reply);
  memory_ = std::move(laid_out.memory);
}

}  // namespace pqbatch::runner
