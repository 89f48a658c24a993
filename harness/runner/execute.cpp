#include "execute.h"

#include <utility>

namespace pqbatch::runner {
namespace {

void ask_python(void* source, std::size_t item, std::uint8_t* out, std::size_t length) {
  const auto& channel = **static_cast<const Channel**>(source);
  channel.send(Message() << "random" << item << length);
  channel.receive().take_bytes().copy(reinterpret_cast<char*>(out), length);
}

}  // namespace

LaidOutCall::LaidOutCall(const Channel& channel, Message& request)
    : selection(request), python_(&channel) {
  call.struct_size = sizeof call;
  call.count = request.take_size();
  statuses = request.take_array<std::int32_t>();
  const auto seeds = request.take_array<std::uint64_t>();
  streams_ = std::vector<SeededStream>(seeds.begin(), seeds.end());
  seeded_ = {streams_.data(), streams_.size()};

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
  call.random = seeds.empty() ? ask_python : SeededSource::draw;
  call.random_source = seeds.empty() ? static_cast<void*>(&python_) : &seeded_;
}

void LaidOutCall::report(Message& reply) const {
  reply << statuses;
  for (const ColumnMemory& column : memory) {
    reply << std::string(column.image.data(), column.image.data() + column.image.size())
          << column.lengths;
  }
}

void execute(const Channel& channel, Message& request, Message& reply) {
  LaidOutCall laid_out(channel, request);
  const Instance instance(laid_out.selection, laid_out.call.count);
  instance.load(laid_out.call);
  instance.run(laid_out.call);
  instance.store(laid_out.call);
  laid_out.report(reply);
}

void execute_each(const Channel& channel, Message& request, Message& reply) {
  LaidOutCall laid_out(channel, request);
  const Instance instance(laid_out.selection, 1);
  pqbatch_call& call = laid_out.call;
  auto& source = *static_cast<SeededSource*>(call.random_source);
  const std::size_t items = std::exchange(call.count, 1);
  source.count = 1;
  for (std::size_t item = 0; item < items; ++item, ++call.status, ++source.streams) {
    call.device_ns = 0;
    instance.load(call);
    instance.run(call);
    instance.store(call);
    for (pqbatch_column& column : laid_out.columns) {
      column.data += column.stride;
      column.lengths += column.lengths != nullptr ? 1 : 0;
    }
  }
  laid_out.report(reply);
}

}  // namespace pqbatch::runner
